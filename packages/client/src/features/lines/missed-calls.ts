export interface MissedCall {
  member: number
  name: string
  /** When it stopped ringing, on the platform's monotonic clock. */
  at: number
}

const MAX_MISSED = 50

/** The calls that rang and were neither answered nor declined. They are kept only in memory. */
export class MissedCalls<Call> {
  readonly #entries = new Map<Call, MissedCall>()

  /** The newest comes last. */
  get view(): MissedCall[] {
    return [...this.#entries.values()]
  }

  add(call: Call, entry: MissedCall): void {
    if (this.#entries.size >= MAX_MISSED) {
      // A caller's own oldest call makes room, so that nobody can push the others out by calling often.
      const all = [...this.#entries]
      const [oldest] = all.find(([, { member }]) => member === entry.member) ?? all[0]!
      this.remove(oldest)
    }
    this.#entries.set(call, entry)
  }

  remove(call: Call): void {
    this.#entries.delete(call)
  }

  clear(member?: number): void {
    for (const [call, entry] of this.#entries)
      if (member === undefined || entry.member === member) this.remove(call)
  }
}
