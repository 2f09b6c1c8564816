import { t } from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { DialogActions, TabSet } from '../common/index.ts'
import { DetailsForm } from './DetailsForm.tsx'
import { Invitation } from './Invitation.tsx'
import type { Plan } from './plan.ts'
import { RollImport } from './RollImport.tsx'

export function PlanTabs({ plan, first }: { plan: Plan; first: 'invitation' | 'details' }): ReactNode {
  const [selected, select] = useState<string>(first)
  const tabs = [
    { id: 'invitation', title: t('Invitation'), content: <Invitation plan={plan} /> },
    { id: 'details', title: t('Title and agenda'), content: <DetailsForm plan={plan} />, staysMounted: true },
    { id: 'roll', title: t('Roll'), content: <RollImport plan={plan} />, staysMounted: true },
  ]
  return (
    <>
      <TabSet
        label={t('Parts of the plan')}
        className="tabs plan"
        selected={selected}
        onSelect={select}
        tabs={tabs}
      />
      <DialogActions cancel={t('Close')} />
    </>
  )
}
