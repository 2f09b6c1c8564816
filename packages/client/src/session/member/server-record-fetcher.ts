import type { ServerRecord } from '@sotto/protocol'

/** The interval grows with the meeting, so that the server writes at most about twenty records a second. */
const INTERVAL = { minMs: 1000, perPersonMs: 50 }

/** Decides when to ask the server for its own record of the meeting, and keeps the last answer. */
export class ServerRecordFetcher {
  last: ServerRecord | undefined
  /** A tab asks at a fixed pace, so the server cannot tell when its user looks. A script asks on demand. */
  readonly #paced: boolean
  #awaited: PromiseWithResolvers<ServerRecord | undefined> | undefined
  #nextAt = 0

  constructor(paced: boolean) {
    this.#paced = paced
  }

  next(): Promise<ServerRecord | undefined> {
    return (this.#awaited ??= Promise.withResolvers()).promise
  }

  /** If this returns true, the caller must send the request. */
  isDue(now: number, people: number): boolean {
    if (!this.#paced) return this.#awaited !== undefined
    if (now < this.#nextAt) return false
    this.#nextAt = now + Math.max(INTERVAL.minMs, INTERVAL.perPersonMs * people)
    return true
  }

  receive(record: ServerRecord): void {
    this.last = record
    this.#awaited?.resolve(record)
    this.#awaited = undefined
  }

  close(): void {
    this.#awaited?.resolve(undefined)
  }
}
