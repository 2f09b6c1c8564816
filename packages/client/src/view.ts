import {
  type AnnouncedLimits,
  type MeetingDetails,
  NO_EPOCH,
  type Pin,
  type RosterEntry,
  type Settings,
  type SpeakersSnapshot,
} from '@sotto/protocol'
import { type ChairView, describeChair, describeSentOrders } from './chair-view.ts'
import type { Features, FeatureViews, PersonFeatures } from './features/features.ts'
import type { HostView } from './host-view.ts'
import type { MicrophoneState, MuteCause } from './media/microphone.ts'
import type { OrderView } from './session/leader/order-log.ts'
import type { ChatMessage } from './session/member/chat-message.ts'
import { isVisible } from './session/member/member-directory.ts'
import { detailsOf, pinsOf } from './session/visit/observation.ts'
import type { Phase, Visit } from './session/visit/visit.ts'
import type { VisitParts } from './session/visit/visit-parts.ts'
import type { ConnectionStats } from './transport/connection-monitor.ts'
import type { Ending } from './transport/ending.ts'

export interface Person extends Omit<RosterEntry, 'echo'>, PersonFeatures {
  name: string
  me: boolean
  speaking: boolean
  /** Their number on the speakers' list, from 1. */
  place: number | undefined
}

export interface SpeakersView {
  /** Raised hands, in order. */
  queue: Person[]
  /** Whose turn it is, and how long it has lasted. */
  speaker: Person | undefined
  secondsUsed: number | undefined
  limitSeconds: number | undefined
}

/** Everything that a screen or a script needs to know. Each change makes a new object. */
export interface MeetingView extends FeatureViews {
  phase: Phase
  ending: Ending | undefined
  settings: Settings | undefined
  /** Until this person is let in, the title and the time are those of their link, or of the waiting room. */
  details: MeetingDetails
  /** What the host has written for those who wait. */
  doorMessage: string | undefined
  /** A co-host leads whose certificate has expired by this device's clock, which may be wrong. */
  doubtsClock: boolean
  /** No leader has been heard from lately. Sound goes on, but nobody can join, and a removal may have been missed. */
  hostAway: boolean
  /** The meeting is not open on the server, and this person waits until it is. */
  early: boolean
  /** The host's public key, in hex. It is the same in each of their meetings. */
  hostKey: string | undefined
  /** A fingerprint of the key that encrypts this person's voice, the same for all with that leader and key. */
  securityCode: string | undefined
  /** The mixer's number for that key. */
  epoch: number
  /** A new key is on its way. Until it arrives, someone who has left may hold the key to this person's voice. */
  changingKeys: boolean
  /** This person is in a main room with too many senders to seal. Members of other rooms hold its key too. */
  unsealed: boolean
  /** Those who have left, and still hold the newest key. Only a few are named. */
  absentKeyHolders: { count: number; names: string[] }
  limits: AnnouncedLimits
  /** In a breakout room with no news from the server. The microphone is closed until news arrives. */
  outOfTouch: boolean
  /** The server is about to stop. If it starts again within minutes, the meeting comes back by itself. */
  serverStopping: boolean
  /** This person's node has lost touch with the rest of its cluster, and mixes only its own people. */
  cutOff: boolean
  /**
   * `on` once the mixer includes this person. `garbled` while the sound that arrives fails its integrity
   * check. `no-key` while it is encrypted under a key that this person was not given.
   */
  sound: 'connecting' | 'on' | 'garbled' | 'no-key'
  link: Pick<ConnectionStats, 'state' | 'transport'>
  /** This device cannot encrypt and decrypt as fast as the sound comes. */
  tooSlow: boolean
  /** This person is talking while muted. */
  talkingMuted: boolean
  /** This person's own mute. */
  muted: boolean
  mutedBy: MuteCause | undefined
  microphone: MicrophoneState
  people: Person[]
  me: Person | undefined
  /** The open breakout rooms. Room r is at index r − 1, and room 0 is the main room. */
  rooms: readonly string[]
  /** The time until the rooms close by themselves. */
  secondsLeft: number | undefined
  /** While rooms are open, `people` has only those in a guest's own room, and the chairs. Any other room is `HIDDEN_ROOM`. */
  privateRooms: boolean
  /** The chairs who ask to enter this person's room. */
  knocks: { id: number; member: number; name: string }[]
  speakersList: SpeakersView
  pins: Pin[]
  chat: ChatMessage[]
  /** The leader has published a key for this person that is not theirs, and could read messages for them alone. */
  falseKey: boolean
  /** How many others are speaking. With more than eight, no `Person` is marked as speaking. */
  speakers: number
  /** This person's orders that are overdue, or have failed. */
  orders: OrderView[]
  /** Why the leader refused this person's latest orders. */
  refusals: string[]
  /** Present for the host and the co-hosts. */
  chair: ChairView | undefined
  /** This person is the host, and has handed the lead to a co-host. */
  delegated: boolean
  /** Present while this person leads. */
  host: HostView | undefined
}

export function describeMeeting(
  visit: Visit,
  features: Features,
  link: MeetingView['link'],
  host: HostView | undefined,
  invite: Pick<MeetingDetails, 'title' | 'startsAt'>,
): MeetingView {
  const { microphone, keysInUse: keys } = visit
  const { trust, member, election, liveness, audio, connection } = visit.parts
  const clocks = member.directory.clocksAt(visit.parts.elapsed())
  const speakers = election.leader?.speakers.published ?? clocks.speakers
  const people = describePeople(visit, features, speakers.queue)
  const me = people.find((person) => person.me)
  const source = election.chairSource
  const chair =
    host ?? (source && me && (me.host || me.coHost) ? describeChair(source, people, me.member) : undefined)
  const { title, startsAt } = member.doorNotice ?? invite
  return {
    phase: visit.phase,
    ending: visit.ending,
    settings: audio.settings,
    details: member.lastSnapshot || source ? detailsOf(visit.parts, source) : { title, startsAt },
    doorMessage: member.doorNotice?.message,
    doubtsClock: member.doubtsClock,
    hostAway: visit.leaderAway,
    early: liveness.presence === 'no-meeting',
    hostKey: trust.hostKey,
    securityCode: keys?.securityCode,
    epoch: keys?.epoch ?? NO_EPOCH,
    unsealed: keys?.rooms !== undefined && keys.rooms.roomKey === undefined,
    changingKeys: keys !== undefined && election.isExposed(keys, 'departure'),
    absentKeyHolders: describeAbsentKeyHolders(visit.parts),
    limits: member.limits,
    outOfTouch: visit.microphoneController.outOfTouch,
    serverStopping: connection.draining,
    cutOff: connection.cutOff,
    sound: audio.state.status,
    link,
    tooSlow: audio.state.tooSlow,
    talkingMuted: audio.state.talkingMuted && !audio.ducked,
    muted: microphone.muted,
    mutedBy: microphone.mutedBy,
    microphone: microphone.state,
    people,
    me,
    rooms: [...(election.leader?.snapshots.roomNames ?? member.directory.rooms)],
    secondsLeft: clocks.secondsLeft,
    privateRooms: member.directory.privateRooms,
    knocks: member.posts
      .ofType('knock')
      .filter(({ room, member: knocker }) => room === me?.room && knocker !== me.member)
      .map(({ id, member: knocker }) => ({ id, member: knocker, name: member.directory.nameOf(knocker) })),
    speakersList: describeSpeakers(speakers, people),
    pins: pinsOf(visit.parts, source),
    falseKey: member.hasFalseKey,
    chat: member.chat.messages,
    speakers: audio.state.speakers.count,
    orders: [...election.orders, ...describeSentOrders(visit.parts, chair)],
    refusals: member.orders.refusals,
    chair,
    delegated: election.hasDelegated,
    host,
    ...features.view,
  }
}

/** A leader sees its own state at once, without waiting for it to come back in a snapshot. */
function describePeople(visit: Visit, features: Features, queue: readonly number[]): Person[] {
  const { member: self, election, audio } = visit.parts
  const { muted } = visit.microphone
  const { leader } = election
  const { directory, hand, help } = self
  const { speaking, speakers } = audio.state
  const names = leader?.roster.present.map(({ name }) => name)
  const places = new Map(queue.map((member, i) => [member, i + 1]))
  return (leader?.snapshots.rosterEntries ?? directory.roster.filter(isVisible)).map(
    ({ echo: _, ...entry }, i) => ({
      ...entry,
      name: names?.[i] ?? directory.nameOf(entry.member),
      place: places.get(entry.member),
      ...features.describePerson(entry.member),
      ...(entry.member === self.member
        ? { me: true, muted, speaking, hand: hand.value !== 0, help: help.value !== 0 }
        : { me: false, speaking: speakers.members.includes(entry.member) }),
    }),
  )
}

function describeSpeakers(
  { speaker, secondsUsed, limitSeconds }: SpeakersSnapshot,
  people: Person[],
): SpeakersView {
  const queue = people.filter(({ place }) => place).sort((a, b) => a.place! - b.place!)
  return { queue, speaker: people.find(({ member }) => member === speaker), secondsUsed, limitSeconds }
}

function describeAbsentKeyHolders({ member, election }: VisitParts): MeetingView['absentKeyHolders'] {
  const { leader } = election
  if (leader) {
    const { all, named } = leader.snapshots.absentKeyHolders
    return { count: all.length, names: named.flatMap((record) => leader.nameOf(record) ?? []) }
  }
  const { count, members } = member.directory.absentKeyHolders
  return { count, names: members.flatMap((one) => member.directory.knownNameOf(one) ?? []) }
}
