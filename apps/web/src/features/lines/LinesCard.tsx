import { methodFor, pirCostOf } from '@sotto/he-wasm/lines'
import { DIAL_BYTES, roundMsOf, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { formatFixed, Switch } from '../../ui/common/index.ts'
import type { Outlets } from '../../ui/feature.tsx'

/** The host's switch for private lines. A switchboard has none, since its lines are always on. */
export function LinesCard({ participant: { host }, view }: Outlets['hostOption']): ReactNode {
  if (!host || view.settings?.switchboard) return null
  const on = view.host?.privateLines ?? false
  const mailboxes = Math.max(1, view.people.length)
  const dials = (mailboxes * DIAL_BYTES) / roundMsOf(mailboxes)
  const megabits = (8 * (pirCostOf(methodFor(mailboxes), mailboxes).down + dials)) / 1000
  return (
    <div className="field">
      <Switch on={on} onChange={(wanted) => host.setPrivateLines(wanted)}>
        {t('Private lines')}
      </Switch>
      <p className="quiet">
        {t(
          'Any two people can call each other, and neither you nor the server can tell. Everyone downloads {megabits} Mbit/s more, in a call or not.',
          { megabits: formatFixed(megabits, 2) },
        )}
      </p>
    </div>
  )
}
