import type { ServerRecord } from '@sotto/protocol'

/** A tab asks this often, and in a large meeting less, so that the server writes about twenty records a second at most. */
const PACE = { leastMs: 1000, perPersonMs: 50 }

/** Fetches the server's own record of the meeting. */
export class ServerRecordFetcher {
  last: ServerRecord | undefined
  /** It asks at a fixed pace, so that the server cannot tell when a person looks. A script asks when it wants to. */
  readonly #paced: boolean
  #awaited: PromiseWithResolvers<ServerRecord | undefined> | undefined
  #nextAt = 0

  constructor(paced: boolean) {
    this.#paced = paced
  }

  next(): Promise<ServerRecord | undefined> {
    return (this.#awaited ??= Promise.withResolvers()).promise
  }

  /** True means that the caller asks now. */
  isDue(now: number, people: number): boolean {
    if (!this.#paced) return this.#awaited !== undefined
    if (now < this.#nextAt) return false
    this.#nextAt = now + Math.max(PACE.leastMs, PACE.perPersonMs * people)
    return true
  }

  /** With nothing, the meeting is over. */
  take(record: ServerRecord | undefined): void {
    this.last = record ?? this.last
    this.#awaited?.resolve(record)
    this.#awaited = undefined
  }
}
