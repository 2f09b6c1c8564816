import { personalLinksAsCsv } from '@sotto/client'
import { t } from '@sotto/protocol'
import { Download } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { download } from '../../state/files.ts'
import { DialogActions, DialogButton, InviteLinkField, Select } from '../common/index.ts'
import type { Plan } from './plan.ts'

export function PersonalLinks({ plan }: { plan: Plan }): ReactNode {
  const [chosen, choose] = useState(0)
  const index = Math.min(chosen, plan.rows.length - 1)
  const links = useLinks(plan)
  return (
    <>
      <Select
        label={t('Person on the roll')}
        options={plan.rows.map((_, i) => i)}
        value={index}
        show={(i) => plan.rows[i]!.name}
        onChange={choose}
      />
      <InviteLinkField label={t('Personal link')} link={links[index]!.link} />
      <p className="quiet">
        {t('A personal link shows who is knocking, and leads into their room if it is open.')}
      </p>
      <div className="row">
        <button onClick={() => download('personal-links.csv', personalLinksAsCsv(links), 'text/csv')}>
          <Download /> {t('Save all personal links')}
        </button>
        <DialogButton face={t('Delete the roll')} className="danger" title={t('Delete the roll?')}>
          <p>{t('Its personal links will then work as ordinary links.')}</p>
          <DialogActions
            cancel={t('Keep it')}
            confirm={t('Delete it')}
            onConfirm={() => plan.setRoll([], undefined)}
          />
        </DialogButton>
      </div>
    </>
  )
}

/** A long roll's links are slow to make, and a running meeting is drawn twice a second. */
function useLinks(plan: Plan): ReturnType<Plan['personalLinks']> {
  const key = JSON.stringify([plan.link, plan.rows.map(({ name, room }) => [name, room])])
  const [made, setMade] = useState(() => ({ key, links: plan.personalLinks() }))
  if (made.key === key) return made.links
  const links = plan.personalLinks()
  setMade({ key, links })
  return links
}
