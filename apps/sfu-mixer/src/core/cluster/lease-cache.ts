import { equalBytes } from '@noble/curves/utils.js'
import type { MeetingPartition } from './meeting-partition.ts'
import { decode, encode, Lease } from './messages.ts'

/** The store expires a lease after this long, so running meetings renew theirs well before. */
export const LEASE_LIFE_MS = 30_000
const RENEW_MS = { byHolder: 10_000, byOthers: 20_000 }

/** Compare-and-swap: replaces the stored lease with what `decide` returns, unless it changed meanwhile. */
export type UpdateLease = (
  meeting: string,
  decide: (stored: Uint8Array | undefined) => Uint8Array | undefined,
) => void

/** This node's copy of every meeting's lease. It also renews the leases of its own meetings in the store. */
export class LeaseCache {
  readonly #update: UpdateLease
  readonly #known = new Map<string, { lease: Lease; bytes: Uint8Array; at: number }>()

  constructor(update: UpdateLease) {
    this.#update = update
  }

  get(meeting: string): Lease | undefined {
    return this.#known.get(meeting)?.lease
  }

  set(meeting: string, lease: Lease, now: number): void {
    this.#known.set(meeting, { lease, bytes: encode(lease), at: now })
  }

  /** Writes the lease if this node holds it and it has changed, or if it is about to expire. */
  maintain(meeting: string, partition: MeetingPartition, now: number): void {
    const [known, own] = [this.#known.get(meeting), partition.ownLease]
    const ageMs = now - (known?.at ?? -Infinity)
    if (own && !(known && ageMs < RENEW_MS.byHolder && equalBytes(known.bytes, encode(own))))
      this.write(meeting, partition, own)
    else if (known && ageMs > RENEW_MS.byOthers) this.#update(meeting, (stored) => stored ?? known.bytes)
  }

  write(meeting: string, partition: MeetingPartition, lease: Lease): void {
    this.#update(meeting, (bytes) => {
      const stored = bytes && decode(Lease, bytes)
      return typeof stored === 'object' && partition.yieldsTo(stored) ? undefined : encode(lease)
    })
  }

  /** Makes every lease due for renewal, since a NATS that has restarted may have lost them all. */
  markStale(): void {
    for (const known of this.#known.values()) known.at -= RENEW_MS.byOthers
  }

  sweep(now: number, isRunning: (meeting: string) => boolean): void {
    for (const [meeting, { at }] of this.#known)
      if (now - at > LEASE_LIFE_MS && !isRunning(meeting)) this.#known.delete(meeting)
  }
}
