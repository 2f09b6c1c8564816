import type { MeetingView, Person } from '@sotto/client'
import { t } from '@sotto/protocol'
import { formatNames, roomName } from '../../common/format.ts'

export interface News {
  /** For a screen reader. */
  spoken: string[]
  /** About this person, and so shown on the screen too. */
  own: string | undefined
  /** Someone wants an answer, from a person who may be in another window. */
  chimes: boolean
}

/** What has changed from one view to the next. Speech is not in it: see `Announcer`. */
export function newsBetween(before: MeetingView, now: MeetingView, chatIsShown: boolean): News {
  const earlier = new Map(before.people.map((person) => [person.member, person]))
  const later = new Set(now.people.map(({ member }) => member))
  const who = (test: (person: Person, was: Person | undefined) => unknown): Person[] =>
    now.people.filter((person) => !person.me && test(person, earlier.get(person.member)))
  const about = (people: Person[], say: (values: { names: string; count: number }) => string): string[] =>
    people.length > 0 ? [say({ names: formatNames(people), count: people.length })] : []

  const knocked = now.chair?.waiting.some(
    ({ ticket }) => !before.chair?.waiting.some((one) => one.ticket === ticket),
  )
  const needHelp = now.chair ? who((person, was) => person.help && !was?.help) : []
  const received = chatIsShown ? [] : now.chat.filter((one) => !one.mine && !before.chat.includes(one))
  const spoken = [
    ...about(
      who((_, was) => !was),
      (values) => t('{count, plural, one {{names} has} other {{names} have}} come in.', values),
    ),
    ...about(
      before.people.filter(({ member, me }) => !me && !later.has(member)),
      (values) => t('{count, plural, one {{names} has} other {{names} have}} left.', values),
    ),
    ...about(
      who((person, was) => person.hand && was && !was.hand),
      (values) => t('{count, plural, one {{names} has} other {{names} have}} raised a hand.', values),
    ),
    ...who((person, was) => was && was.name !== person.name && /[^…]/.test(was.name)).map(
      ({ member, name }) =>
        t('{formerName} is now called {name}.', { formerName: earlier.get(member)!.name, name }),
    ),
    ...(now.me && before.me && now.me.room !== before.me.room
      ? [t('You are now in {room}.', { room: roomName(now.rooms, now.me.room) })]
      : []),
    ...turnNews(before, now),
    ...now.pins.flatMap(({ id, text }) =>
      before.pins.some((pin) => pin.id === id) ? [] : t('Pinned: {text}', { text }),
    ),
    ...received.map(({ name, text }) => t('Message from {name}: {text}', { name, text })),
    ...(knocked
      ? [
          t('{count, plural, one {# person is} other {# people are}} waiting', {
            count: now.chair!.waitingCount,
          }),
        ]
      : []),
    ...(now.chair?.attendance?.hasQuorum === true && before.chair?.attendance?.hasQuorum === false
      ? [t('Quorum reached')]
      : []),
    ...(now.chair?.attendance?.hasQuorum === false && before.chair?.attendance?.hasQuorum === true
      ? [t('Quorum lost')]
      : []),
  ]
  const chimes = Boolean(knocked) || needHelp.length > 0 || now.knocks.length > before.knocks.length
  return { spoken, own: ownNews(before, now), chimes }
}

function turnNews({ speakersList: before }: MeetingView, { speakersList: now }: MeetingView): string[] {
  const { speaker, secondsUsed = 0, limitSeconds = Infinity } = now
  if (speaker?.member !== before.speaker?.member)
    return speaker?.me
      ? []
      : [speaker ? t('It is the turn of {name}.', { name: speaker.name }) : t('The turn has ended.')]
  return speaker && secondsUsed >= limitSeconds && (before.secondsUsed ?? 0) < limitSeconds
    ? [t('The time is up.')]
    : []
}

function ownNews(before: MeetingView, now: MeetingView): string | undefined {
  const [was, me] = [before.me, now.me]
  if (before.host && !now.host) return t('You no longer lead the meeting.')
  if (!before.host && now.host && now.people.some(({ host }) => host)) return t('You now lead the meeting.')
  if (!was || !me) return undefined
  if (now.speakersList.speaker?.me && !before.speakersList.speaker?.me) return t('It is your turn to speak.')
  if (was.audience && !me.audience) return t('You are invited to speak. Press Unmute when you are ready.')
  if (me.coHost && !was.coHost) return t('You are now a co-host. You can admit, mute and move people.')
  if (was.coHost && !me.coHost) return t('You are no longer a co-host.')
  if (me.name !== was.name && /[^…]/.test(was.name)) return t('You are now called {name}.', { name: me.name })
  return undefined
}
