import type { RosterEntry } from '@sotto/protocol'
import { ABSENCE_MS } from './media-pipeline.ts'

/** Someone who has been in the waiting room for this long may have forgotten the tab. */
const WAITING_ROOM_ABSENCE_MS = 120_000
/** Silence for this long is a pause, and not just a gap between words. */
const PAUSE_MS = 300

/**
 * What the meeting hears of this person. Only `open` lets sound out.
 * - `out-of-touch`: in a breakout room, with no news from the server.
 * - `listeners-changed`: someone is changing rooms. It lasts until the speaker pauses.
 * - `changing-key`: someone who was removed holds the key in use.
 * - `leaving-all-rooms`: speaking to all rooms has been turned off, and the mixer has yet to confirm that.
 */
export type MicrophoneState =
  | 'open'
  | 'muted'
  | 'host-muted'
  | 'audience'
  | 'connecting'
  | 'on-line'
  | 'out-of-touch'
  | 'listeners-changed'
  | 'changing-key'
  | 'leaving-all-rooms'

/** Why this person's own mute was turned on, if they did not do it themselves. */
export type MuteCause = 'host' | 'absence' | 'new-leader' | 'no-news'

export interface MicrophoneInputs {
  /** This person's roster entry, while they are in the meeting. */
  entry: RosterEntry | undefined
  onLine: boolean
  outOfTouch: boolean
  leavingAllRooms: boolean
  keyExposed: boolean
}

/** Decides whether the microphone is open. The sender and the screen both follow this one state. */
export class Microphone {
  state: MicrophoneState = 'connecting'
  /** This person's own mute. Only they can turn it off. */
  muted: boolean
  mutedBy: MuteCause | undefined
  /** A person is at this client. A script has nobody to reopen its microphone, and need never pause. */
  readonly #attended: boolean
  #last: { entry: RosterEntry; rooms: Map<number, number> } | undefined
  #lastContactAt: number
  /** Silent because the listeners are changing, until the speaker pauses. */
  #held = false
  /** The last snapshot announced a move. Only another snapshot can say whether it has happened. */
  #moveDue = false
  /** This person has chosen to keep speaking through the announced move. */
  #released = false
  #lacksNews = false

  constructor(muted: boolean, attended: boolean, now: number) {
    this.muted = muted
    this.#attended = attended
    this.#lastContactAt = now
  }

  set(muted: boolean, now: number): void {
    // Otherwise the microphone would open by itself, whenever the host lifts their mute.
    if (!muted && this.#attended && this.#last?.entry.hostMuted) return
    this.muted = muted
    this.mutedBy = undefined
    this.#lastContactAt = now
    if (muted) return
    this.#released = this.#moveDue
    this.#held = false
  }

  /** Mutes this person if they have been away for long, and returns whether they have. */
  checkAbsence(inContact: boolean, now: number): boolean {
    const awayMs = now - this.#lastContactAt
    const absent = this.#attended && awayMs > (this.#last ? ABSENCE_MS : WAITING_ROOM_ABSENCE_MS)
    if (absent) this.#mute('absence')
    if (inContact || absent) this.#lastContactAt = now
    return absent
  }

  /** A server can withhold the news of a removal, so a long lack of news mutes this person, once. Returns whether it has. */
  checkNews(lacking: boolean): boolean {
    const mutes = this.#attended && lacking && !this.#lacksNews
    this.#lacksNews = lacking
    if (mutes) this.#mute('no-news')
    return mutes
  }

  /** Mutes or holds the microphone if a snapshot shows that someone new could hear it. */
  follow(
    entry: RosterEntry,
    roster: readonly RosterEntry[],
    { movesDue, newLeader }: { movesDue: boolean; newLeader: boolean },
  ): void {
    const before = this.#last
    // A new leader whose state is out of date must not make anyone audible unawares.
    if (newLeader && before && hasLostMuteOrRoom(before.entry, entry)) this.#mute('new-leader')
    if (entry.hostMuted && this.#attended) this.#mute('host')
    // Being invited to speak must not open a microphone.
    this.muted ||= entry.audience ?? false
    const rooms = new Map(this.#attended ? roster.map(({ member, room }) => [member, room]) : [])
    this.#last = { entry, rooms }
    if (!this.#attended) return

    const willArrive = ({ room, nextRoom }: RosterEntry): boolean =>
      room !== entry.room && nextRoom === entry.room
    const hasArrived = ({ member, room }: RosterEntry): boolean =>
      room === entry.room && (before?.rooms.get(member) ?? room) !== room
    const due = movesDue && (entry.nextRoom !== entry.room || roster.some(willArrive))
    this.#held ||= !this.#released && (due || roster.some(hasArrived))
    this.#released &&= due
    this.#moveDue = due
  }

  /** Ends a hold at the speaker's first pause. `quietMs` is how long no voice has been picked up. */
  notePause(quietMs: number): void {
    if (!this.#moveDue && quietMs >= PAUSE_MS) this.#held = false
  }

  update(inputs: MicrophoneInputs): void {
    this.state = this.#stateIn(inputs)
  }

  #stateIn({ entry, onLine, outOfTouch, leavingAllRooms, keyExposed }: MicrophoneInputs): MicrophoneState {
    if (entry?.audience) return 'audience'
    if (entry?.hostMuted) return 'host-muted'
    if (this.muted) return 'muted'
    if (!entry) return 'connecting'
    if (onLine) return 'on-line'
    if (outOfTouch) return 'out-of-touch'
    if (leavingAllRooms) return 'leaving-all-rooms'
    if (keyExposed) return 'changing-key'
    return this.#held ? 'listeners-changed' : 'open'
  }

  #mute(cause: MuteCause): void {
    if (!this.muted) this.mutedBy = cause
    this.muted = true
  }
}

function hasLostMuteOrRoom(before: RosterEntry, now: RosterEntry): boolean {
  return (before.hostMuted && !now.hostMuted) || ![before.room, before.nextRoom].includes(now.nextRoom)
}
