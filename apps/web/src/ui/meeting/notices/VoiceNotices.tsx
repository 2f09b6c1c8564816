import type { MeetingView, MuteCause } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { type MeetingProps, Names, Notice, tx } from '../../common/index.ts'

const MUTED_BY: Record<MuteCause, string> = {
  host: phrase('The host has lifted their mute. Your microphone stays off until you unmute.'),
  absence: phrase(
    'You were away for a while, so your microphone was turned off. See who can hear you before you unmute.',
  ),
  'no-news': phrase(
    'Nothing has come from the host for 30 seconds, so you would not know if someone had been removed. Your microphone was turned off. You can unmute.',
  ),
  'new-leader': phrase(
    'Another person leads now, and your mute or your room is not as it was. Your microphone was turned off: see who can hear you before you unmute.',
  ),
}

/** Says why the microphone is closed, when its owner did not close it. */
export function MuteReasonNotice({ participant, view }: MeetingProps): ReactNode {
  const { microphone, mutedBy, me } = view
  // While the connection is down, the last known state of the host's mute still applies.
  switch (microphone === 'muted' && me?.hostMuted ? 'host-muted' : microphone) {
    case 'audience':
      return (
        <Notice>
          {t('You are in the audience, where nobody hears you. Raise your hand to ask to speak.')}
        </Notice>
      )
    case 'host-muted':
      return <Notice>{t('The host has muted you. When they lift it, you can unmute.')}</Notice>
    case 'muted':
      return mutedBy && <Notice>{t(MUTED_BY[mutedBy])}</Notice>
    case 'out-of-touch':
      return (
        <Notice>
          {t(
            'News from the meeting is not getting through, so you could be moved without knowing. Your microphone is closed until it does.',
          )}
        </Notice>
      )
    case 'listeners-changed':
      return (
        <Notice actions={{ [t('Speak now')]: () => participant.setMuted(false) }}>
          {tx('<b>Your listeners are changing.</b> Your microphone is held until you pause.')}
        </Notice>
      )
    case 'changing-key':
      return <Notice>{t('Someone was removed. Your microphone is held until the new key is in use.')}</Notice>
    case 'leaving-all-rooms':
      return <Notice>{t('Your microphone is held until the other rooms can no longer hear you.')}</Notice>
    default:
      return null
  }
}

export function UnsealedNotice({ view }: { view: MeetingView }): ReactNode {
  return (
    view.unsealed && (
      <Notice polite>
        {t(
          'The main room has too many people to be sealed. With the server’s help, those in other rooms could listen to it.',
        )}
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
          {t(
            'The key is changing. Until it has, anyone who has left or was removed could listen, with the server’s help.',
          )}
        </Notice>
      )
    )
  }
  const [named, more] = [<Names key="names" of={names.map((name) => ({ name }))} />, count - names.length]
  return (
    <Notice polite>
      {names.length === 0 &&
        t(
          '{count, plural, one {Someone has left, and still holds} other {# people have left, and still hold}} the key.',
          { count },
        )}
      {names.length > 0 &&
        (more > 0
          ? tx('{names} and {more} more have left, and still hold the key.', { names: named, more })
          : tx(
              '{count, plural, one {{names} has left, and still holds} other {{names} have left, and still hold}} the key.',
              { names: named, count },
            ))}{' '}
      {t('Until it changes they could listen, with the server’s help.')}
    </Notice>
  )
}
