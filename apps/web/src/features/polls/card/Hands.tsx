import { optionsOf, type PollView } from '@sotto/client'
import { t } from '@sotto/protocol'
import { Fragment, type ReactNode } from 'react'
import { formatNumber } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'

/** Who has raised a hand for each option of a show of hands. */
export function Hands({ poll: { question, roll } }: { poll: PollView }): ReactNode {
  const byHand = Map.groupBy(roll, ({ hand }) => hand)
  const groups = [...optionsOf(question)!.entries(), [undefined, t('No hand')] as const]
  return (
    <section className="inset" aria-label={t('Hands')}>
      <dl className="facts hands">
        {groups.map(([hand, label]) => (
          <Fragment key={hand ?? 'none'}>
            <dt>
              <bdi>{label}</bdi> ({formatNumber(byHand.get(hand)?.length ?? 0)})
            </dt>
            <dd>
              <AllNames of={byHand.get(hand) ?? []} />
            </dd>
          </Fragment>
        ))}
      </dl>
    </section>
  )
}
