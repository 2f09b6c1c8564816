import type { MeetingView, MuteCause } from '@sotto/client'
import type { ReactNode } from 'react'
import { type MeetingProps, Names, Notice } from '../../common/index.ts'

const MUTED_BY: Record<MuteCause, string> = {
  host: 'The host has lifted their mute. Your microphone stays off until you unmute.',
  absence:
    'You were away for a while, so your microphone was turned off. See who can hear you before you unmute.',
  'no-news':
    'Nothing has come from the host for 30 seconds, so you would not know if someone had been removed. Your microphone was turned off. You can unmute.',
  'new-leader':
    'Another person leads now, and your mute or your room is not as it was. Your microphone was turned off: see who can hear you before you unmute.',
}

/** Says why the microphone is closed, when its owner did not close it. */
export function MuteReasonNotice({ participant, view }: MeetingProps): ReactNode {
  const { microphone, mutedBy, me } = view
  // While the connection is down, the last known state of the host's mute still applies.
  switch (microphone === 'muted' && me?.hostMuted ? 'host-muted' : microphone) {
    case 'audience':
      return (
        <Notice>You are in the audience, where nobody hears you. Raise your hand to ask to speak.</Notice>
      )
    case 'host-muted':
      return <Notice>The host has muted you. When they lift it, you can unmute.</Notice>
    case 'muted':
      return mutedBy && <Notice>{MUTED_BY[mutedBy]}</Notice>
    case 'out-of-touch':
      return (
        <Notice>
          News from the meeting is not getting through, so you could be moved without knowing. Your microphone
          is closed until it does.
        </Notice>
      )
    case 'listeners-changed':
      return (
        <Notice actions={{ 'Speak now': () => participant.setMuted(false) }}>
          <strong>Your listeners are changing.</strong> Your microphone is held until you pause.
        </Notice>
      )
    case 'changing-key':
      return <Notice>Someone was removed. Your microphone is held until the new key is in use.</Notice>
    case 'leaving-all-rooms':
      return <Notice>Your microphone is held until the other rooms can no longer hear you.</Notice>
    default:
      return null
  }
}

export function UnsealedNotice({ view }: { view: MeetingView }): ReactNode {
  return (
    view.unsealed && (
      <Notice polite>
        The main room has too many people to be sealed. With the server’s help, those in other rooms could
        listen to it.
      </Notice>
    )
  )
}

export function KeyHoldersNotice({ view }: { view: MeetingView }): ReactNode {
  const { count, names } = view.absentKeyHolders
  if (count === 0) {
    return (
      view.changingKeys && (
        <Notice polite>
          The key is changing. Until it has, anyone who has left or was removed could listen, with the
          server’s help.
        </Notice>
      )
    )
  }
  const unnamed = count - names.length
  return (
    <Notice polite>
      <Names of={names.map((name) => ({ name }))} />
      {unnamed > 0 &&
        (names.length > 0 ? ` and ${unnamed} more` : count === 1 ? 'Someone' : `${count} people`)}{' '}
      {count === 1 ? 'has left, and still holds' : 'have left, and still hold'} the key. Until it changes they
      could listen, with the server’s help.
    </Notice>
  )
}
