import type { RosterEntry } from '@sotto/protocol'
import { ABSENCE_MS } from './media-pipeline.ts'

/** Someone who has waited at the door for this long may have forgotten the tab. */
const WAIT_MS = 120_000
/** Quiet for this long, beyond the gaps between words, is a pause. */
const PAUSE_MS = 300

/**
 * What the meeting hears of this person. Only `open` lets sound out.
 * - `out-of-touch`: in a breakout room, with no news from the server.
 * - `listeners-changed`: someone is changing rooms. It lasts until the speaker pauses.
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
  | 'leaving-all-rooms'

/** Why one's own mute was turned on by something other than oneself. */
export type MuteCause = 'host' | 'absence' | 'new-leader'

export interface Circumstances {
  /** One's own row, while one is in the meeting. */
  entry: RosterEntry | undefined
  onLine: boolean
  outOfTouch: boolean
  leavingAllRooms: boolean
}

/** The one piece of state that both the voice and the screen follow. */
export class Microphone {
  state: MicrophoneState = 'connecting'
  /** One's own mute. Only its owner turns it off. */
  muted: boolean
  mutedBy: MuteCause | undefined
  /** A person is at this client. A script has nobody to open its microphone again, or to pause. */
  readonly #attended: boolean
  #last: { row: RosterEntry; rooms: Map<number, number> } | undefined
  #lastContactAt: number
  #held = false
  /** By the last snapshot. If no other follows, nothing says whether it has happened. */
  #moveDue = false
  /** Its owner has chosen to speak through the move that is due. */
  #released = false

  constructor(muted: boolean, attended: boolean, now: number) {
    this.muted = muted
    this.#attended = attended
    this.#lastContactAt = now
  }

  /** Its owner's act. */
  set(muted: boolean, now: number): void {
    // Otherwise it would open by itself, whenever the host lifts their mute.
    if (!muted && this.#attended && this.#last?.row.hostMuted) return
    this.muted = muted
    this.mutedBy = undefined
    this.#lastContactAt = now
    if (muted) return
    this.#released = this.#moveDue
    this.#held = false
  }

  /** Gives whether this person has been away for long, and mutes them if so. */
  checkAbsence(inContact: boolean, now: number): boolean {
    const awayMs = now - this.#lastContactAt
    const absent = this.#attended && awayMs > (this.#last ? ABSENCE_MS : WAIT_MS)
    if (absent) this.#close('absence')
    if (inContact || absent) this.#lastContactAt = now
    return absent
  }

  /** Takes each snapshot. */
  follow(
    row: RosterEntry,
    rows: readonly RosterEntry[],
    { movesDue, newLeader }: { movesDue: boolean; newLeader: boolean },
  ): void {
    const before = this.#last
    // A leader with an old ledger must not put anyone on the air unawares.
    if (newLeader && before && hasForgotten(before.row, row)) this.#close('new-leader')
    if (row.hostMuted && this.#attended) this.#close('host')
    // Being invited to speak must not open a microphone.
    this.muted ||= row.audience ?? false
    const rooms = new Map(this.#attended ? rows.map(({ member, room }) => [member, room]) : [])
    this.#last = { row, rooms }
    if (!this.#attended) return

    const comes = ({ room, nextRoom }: RosterEntry): boolean => room !== row.room && nextRoom === row.room
    const came = ({ member, room }: RosterEntry): boolean =>
      room === row.room && (before?.rooms.get(member) ?? room) !== room
    const due = movesDue && (row.nextRoom !== row.room || rows.some(comes))
    this.#held ||= !this.#released && (due || rows.some(came))
    this.#released &&= due
    this.#moveDue = due
  }

  /** `quietMs` is for how long there has been no voice at the microphone. */
  notePause(quietMs: number): void {
    if (!this.#moveDue && quietMs >= PAUSE_MS) this.#held = false
  }

  update(circumstances: Circumstances): void {
    this.state = this.#stateIn(circumstances)
  }

  #stateIn({ entry: row, onLine, outOfTouch, leavingAllRooms }: Circumstances): MicrophoneState {
    if (row?.audience) return 'audience'
    if (row?.hostMuted) return 'host-muted'
    if (this.muted) return 'muted'
    if (!row) return 'connecting'
    if (onLine) return 'on-line'
    if (outOfTouch) return 'out-of-touch'
    if (leavingAllRooms) return 'leaving-all-rooms'
    return this.#held ? 'listeners-changed' : 'open'
  }

  #close(cause: MuteCause): void {
    if (!this.muted) this.mutedBy = cause
    this.muted = true
  }
}

function hasForgotten(before: RosterEntry, now: RosterEntry): boolean {
  return (before.hostMuted && !now.hostMuted) || ![before.room, before.nextRoom].includes(now.nextRoom)
}
