import {
  NAMED_KEY_HOLDERS,
  NO_EPOCH,
  type RosterEntry,
  type Settings,
  type AnnouncedLimits,
} from '@sotto/protocol'
import type { Ending } from './transport/ending.ts'
import type { HostView } from './host-view.ts'
import type { LinesView } from './features/lines/lines.ts'
import type { ConnectionStats } from './transport/connection-monitor.ts'
import type { Microphone, MicrophoneState, MuteCause } from './media/microphone.ts'
import type { PollView } from './features/polls/poll-view.ts'
import type { Leader } from './session/leader/leader.ts'
import type { ChatMessage } from './session/member/chat-client.ts'
import type { HeldKeys, Member } from './session/member/member.ts'
import type { LeaderElection } from './session/failover/leader-election.ts'
import type { OrderView } from './session/leader/order-log.ts'
import type { AudioController } from './media/audio-controller.ts'

export interface Person extends Omit<RosterEntry, 'echo'> {
  name: string
  me: boolean
  speaking: boolean
  /** They have a private line. */
  callable: boolean
}

/** Everything that a screen or a script needs. Each change makes a new one. */
export interface MeetingView {
  phase: 'connecting' | 'waiting' | 'joined' | 'reconnecting' | 'over'
  ending: Ending | undefined
  settings: Settings | undefined
  /** No leader has proved to be there lately. Sound goes on, but nobody can join, and a removal may have been missed. */
  hostAway: boolean
  /** The meeting is not open on the server, and this person waits until it is. */
  early: boolean
  /** The host's public key, in hex. It is the same in each of their meetings. */
  hostKey: string | undefined
  /** Of the key that this person's voice is under. It is the same for all who have the same leader and the same key. */
  securityCode: string | undefined
  /** The mixer's number for that key. */
  epoch: number
  /** A new key is on its way. Until this is false again, whoever has left holds the key to this person's voice. */
  changingKeys: boolean
  /** Those who have left, and still hold the newest key. Only a few are named. */
  absentKeyHolders: { count: number; names: string[] }
  limits: AnnouncedLimits
  /** In a breakout room, with no news from the server. The microphone is closed until there is some. */
  outOfTouch: boolean
  /** The server is about to stop. If it starts again within minutes, the meeting comes back by itself. */
  serverStopping: boolean
  /** This person's node has lost touch with the rest of its cluster, and mixes only its own people. */
  cutOff: boolean
  /**
   * `on` once the mixer includes this person. `garbled` while what arrives fails its check words. `no-key` while it
   * is under a key that this person was not given.
   */
  sound: 'connecting' | 'on' | 'garbled' | 'no-key'
  link: Pick<ConnectionStats, 'state' | 'transport'>
  /** This device cannot encrypt and decrypt as fast as the sound comes. */
  tooSlow: boolean
  /** There is a voice at the microphone, and a mute keeps it from the others. */
  talkingMuted: boolean
  /** One's own mute. */
  muted: boolean
  mutedBy: MuteCause | undefined
  microphone: MicrophoneState
  people: Person[]
  me: Person | undefined
  /** The open breakout rooms. Room r is at index r − 1, and room 0 is the main room. */
  rooms: readonly string[]
  /** Until the rooms close by themselves. */
  secondsLeft: number | undefined
  chat: ChatMessage[]
  /** How many others are speaking. Beyond eight, no person is marked. */
  speakers: number
  lines: LinesView
  /** The newest comes last. */
  polls: PollView[]
  /** This person's orders as leader that are overdue, or have failed. */
  orders: OrderView[]
  /** While this person leads. */
  host: HostView | undefined
}

function absentByLeader(leader: Leader): MeetingView['absentKeyHolders'] {
  const absent = leader.keyRotation.absentKeyHolders
  return {
    count: absent.length,
    names: absent.slice(0, NAMED_KEY_HOLDERS).flatMap((known) => leader.nameOf(known) ?? []),
  }
}

/** `keys` are those that the voice is under. A leader sees the leader's own state, without waiting for it to come back in a snapshot. */
export function describeMeeting(
  self: Member,
  sound: AudioController,
  microphone: Microphone,
  { leader, newestSecurityCode: newestCode }: LeaderElection,
  keys: HeldKeys | undefined,
): Omit<
  MeetingView,
  | 'phase'
  | 'ending'
  | 'hostAway'
  | 'early'
  | 'hostKey'
  | 'outOfTouch'
  | 'serverStopping'
  | 'cutOff'
  | 'link'
  | 'lines'
  | 'polls'
  | 'orders'
  | 'host'
> {
  const { directory, hand, help, chat, limits } = self
  const { muted, mutedBy } = microphone
  const { status, speaking, talkingMuted, tooSlow, speakers } = sound.state
  const names = leader?.roster.present.map(({ name }) => name)
  const people = (leader?.rows ?? directory.roster).map(({ echo: _, ...row }, i) => ({
    ...row,
    name: names?.[i] ?? directory.nameOf(row.member),
    callable: directory.isCallable(row.member),
    ...(row.member === self.member
      ? { me: true, muted, speaking, hand: hand.value !== 0, help: help.value !== 0 }
      : { me: false, speaking: speakers.members.includes(row.member) }),
  }))
  return {
    settings: sound.settings,
    sound: status,
    tooSlow,
    talkingMuted: talkingMuted && !sound.ducked,
    securityCode: keys?.securityCode,
    epoch: keys?.epoch ?? NO_EPOCH,
    changingKeys: keys !== undefined && keys.securityCode !== newestCode,
    absentKeyHolders: leader
      ? absentByLeader(leader)
      : {
          count: directory.absentKeyHolders.count,
          names: directory.absentKeyHolders.members.flatMap((member) => directory.knownNameOf(member) ?? []),
        },
    limits,
    muted,
    mutedBy,
    microphone: microphone.state,
    people,
    me: people.find(({ me }) => me),
    speakers: speakers.count,
    rooms: [...(leader?.shownRooms ?? directory.rooms)],
    secondsLeft: directory.secondsLeft,
    chat: chat.messages,
  }
}
