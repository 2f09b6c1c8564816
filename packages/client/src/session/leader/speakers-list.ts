import { LIMITS, type SpeakersSnapshot, t, UserError } from '@sotto/protocol'
import type { LeaderState } from '../leader-state.ts'
import type { Roster, SeatedMember } from './roster.ts'

/** Someone who reloads, or loses their connection, keeps their place or their turn for this long. */
const HELD_MS = 60_000

type Stored = NonNullable<LeaderState['speakers']>

/** Raised hands in the order in which the leader learned of them, and whose turn it is. */
export class SpeakersList {
  readonly #roster: Roster
  readonly #date: () => number
  #queue: Set<number>
  #turn: Stored['turn']
  #limitSeconds: number | undefined
  #absentSince = new Map<number, number>()

  constructor(stored: Stored | undefined, roster: Roster, date: () => number) {
    this.#roster = roster
    this.#date = date
    this.#queue = new Set(stored?.queue)
    this.#turn = stored?.turn
    this.#limitSeconds = stored?.limitSeconds
  }

  get stored(): Stored {
    return { queue: [...this.#queue], turn: this.#turn, limitSeconds: this.#limitSeconds }
  }

  get published(): SpeakersSnapshot {
    const turn = this.#turn
    const seconds = turn && Math.floor((this.#date() - turn.calledAt) / 1000)
    return {
      queue: this.#present.slice(0, LIMITS.speakersListed),
      speaker: turn?.member,
      secondsUsed: seconds && Math.min(2 ** 31, Math.max(0, seconds)),
      wasMuted: turn?.wasMuted,
      limitSeconds: this.#limitSeconds,
    }
  }

  handleStatus({ record, status, cleared }: SeatedMember): void {
    if (status.hand !== 0 && status.hand !== cleared.hand) this.#queue.add(record.member)
    else this.#queue.delete(record.member)
  }

  dropAbsent(now: number): void {
    const present = this.#members
    const absent = [...this.#queue, ...(this.#turn ? [this.#turn.member] : [])].filter(
      (one) => !present.has(one),
    )
    this.#absentSince = new Map(absent.map((member) => [member, this.#absentSince.get(member) ?? now]))
    for (const [member, since] of this.#absentSince) {
      if (now - since < HELD_MS) continue
      this.#queue.delete(member)
      if (member === this.#turn?.member) this.endTurn()
    }
  }

  lower(seated: SeatedMember): void {
    seated.cleared.hand = seated.status.hand
    this.#queue.delete(seated.record.member)
  }

  lowerAll(): void {
    for (const seated of this.#roster.present) this.lower(seated)
    this.#queue.clear()
  }

  /** Lifts the host's mute for the length of their turn. The audience has to be invited to speak. */
  call(seated: SeatedMember): void {
    const { record } = seated
    if (record.member === this.#turn?.member) return this.lower(seated)
    this.endTurn()
    this.lower(seated)
    const wasMuted = record.muted && !record.audience
    if (wasMuted) record.muted = false
    this.#turn = { member: record.member, calledAt: this.#date(), wasMuted }
  }

  endTurn(): void {
    const turn = this.#turn
    const record = turn?.wasMuted && this.#roster.records.find(({ member }) => member === turn.member)
    if (record && record !== this.#roster.leader?.record) record.muted = true
    this.#turn = undefined
  }

  /** The first place is 1. */
  move(member: number, place: number): void {
    if (!this.#queue.has(member)) throw new UserError('not-found', t('That person’s hand is not raised.'))
    const others = [...this.#queue].filter((other) => other !== member)
    const displaced = this.#present.filter((other) => other !== member)[place - 1]
    this.#queue = new Set(others.toSpliced(displaced ? others.indexOf(displaced) : others.length, 0, member))
  }

  setLimit(seconds: number | undefined): void {
    this.#limitSeconds = seconds
  }

  get #members(): Set<number> {
    return new Set(this.#roster.present.map(({ record }) => record.member))
  }

  get #present(): number[] {
    const members = this.#queue.size > 0 ? this.#members : undefined
    return [...this.#queue].filter((member) => members!.has(member))
  }
}
