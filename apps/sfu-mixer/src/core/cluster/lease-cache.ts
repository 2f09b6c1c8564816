import { equalBytes } from '@noble/curves/utils.js'
import type { MeetingShard } from './meeting-shard.ts'
import { decode, encode, Lease } from './messages.ts'

/** The store forgets a lease after this long, so those of running meetings are written again well before. */
export const LEASE_LIFE_MS = 30_000
const RENEW_MS = { byHolder: 10_000, byOthers: 20_000 }

/** Reads the stored lease, and puts what `decide` gives in its place, unless another node has written meanwhile. */
export type UpdateLease = (
  meeting: string,
  decide: (stored: Uint8Array | undefined) => Uint8Array | undefined,
) => void

/** This node's copy of every meeting's lease. */
export class LeaseCache {
  readonly #update: UpdateLease
  readonly #known = new Map<string, { lease: Lease; bytes: Uint8Array; at: number }>()

  constructor(update: UpdateLease) {
    this.#update = update
  }

  get(meeting: string): Lease | undefined {
    return this.#known.get(meeting)?.lease
  }

  note(meeting: string, lease: Lease, now: number): void {
    this.#known.set(meeting, { lease, bytes: encode(lease), at: now })
  }

  /** Brings the store up to date for a meeting that has people here. */
  maintain(meeting: string, branch: MeetingShard, now: number): void {
    const [known, claim] = [this.#known.get(meeting), branch.claim]
    const ageMs = now - (known?.at ?? -Infinity)
    if (claim && !(known && ageMs < RENEW_MS.byHolder && equalBytes(known.bytes, encode(claim))))
      this.write(meeting, branch, claim)
    else if (known && ageMs > RENEW_MS.byOthers) this.#update(meeting, (stored) => stored ?? known.bytes)
  }

  write(meeting: string, branch: MeetingShard, lease: Lease): void {
    this.#update(meeting, (bytes) => {
      const stored = bytes && decode(Lease, bytes)
      return typeof stored === 'object' && branch.yieldsTo(stored) ? undefined : encode(lease)
    })
  }

  /** A NATS that has restarted may have lost them all. */
  distrust(): void {
    for (const known of this.#known.values()) known.at -= RENEW_MS.byOthers
  }

  sweep(now: number, running: (meeting: string) => boolean): void {
    for (const [meeting, { at }] of this.#known)
      if (now - at > LEASE_LIFE_MS && !running(meeting)) this.#known.delete(meeting)
  }
}
