import type { Host, MeetingView } from '@sotto/client'
import { pirCostOf, methodFor } from '@sotto/he-wasm/lines'
import { DIAL_BYTES, roundMsOf } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { Switch } from '../../ui/common/Switch.tsx'

export function LinesSwitch({ host, view }: { host: Host; view: MeetingView }): ReactNode {
  const on = view.host?.privateLines ?? false
  const mailboxes = Math.max(1, view.people.length)
  const hellos = (mailboxes * DIAL_BYTES) / roundMsOf(mailboxes)
  const megabits = (8 * (pirCostOf(methodFor(mailboxes), mailboxes).down + hellos)) / 1000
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
