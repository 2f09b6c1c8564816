import { methodFor, pirCostOf } from '@sotto/he-wasm/lines'
import { DIAL_BYTES, roundMsOf } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { Switch } from '../../ui/common/index.ts'
import type { Outlets } from '../../ui/feature.tsx'
import { AboutSwitchboard } from './Switchboard.tsx'

/** The host's switch for private lines. A switchboard has none, and gets an explanation in its place. */
export function LinesCard({ participant: { host }, view }: Outlets['sideCard']): ReactNode {
  if (view.settings?.switchboard) return <AboutSwitchboard />
  if (!host) return null
  const on = view.host?.privateLines ?? false
  const mailboxes = Math.max(1, view.people.length)
  const dials = (mailboxes * DIAL_BYTES) / roundMsOf(mailboxes)
  const megabits = (8 * (pirCostOf(methodFor(mailboxes), mailboxes).down + dials)) / 1000
  return (
    <div className="card field">
      <Switch on={on} onChange={(wanted) => host.setPrivateLines(wanted)}>
        Private lines
      </Switch>
      <p className="quiet">
        Any two people can call each other, and neither you nor the server can tell. Everyone downloads{' '}
        {megabits.toFixed(2)} Mbit/s more, in a call or not.
      </p>
    </div>
  )
}
