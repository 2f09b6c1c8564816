import type { Evaluator } from '@sotto/he-wasm/mixer'
import type { Charter, ServerLimits, Settings } from '@sotto/protocol'
import type { ClusterNode } from '../cluster/cluster-node.ts'
import type { Lease } from '../cluster/messages.ts'
import type { MemoryBudget } from '../common/memory-budget.ts'
import type { ServerStats } from '../common/server-stats.ts'
import type { Feature } from '../meeting/feature.ts'
import { Meeting } from '../meeting/meeting.ts'
import type { SeatConnection } from '../meeting/seat-table.ts'
import type { MixEngine } from '../mixing/mix-engine.ts'
import type { AddressQuotas } from './address-quotas.ts'
import { EndedMeetings } from './ended-meetings.ts'
import type { LoadEstimator } from './load-estimator.ts'

export interface MeetingRegistryOptions {
  /** An engine that loses its state calls `failed` once, and never from within a call to the engine. */
  createEvaluator(settings: Settings, failed: () => void): Evaluator | MixEngine
  features?: readonly Feature[]
  limits: ServerLimits
  /** The wall clock, in milliseconds since 1970. It dates certificates, and aligns a cluster's ticks. */
  date: () => number
  stats: ServerStats
  quotas: AddressQuotas
  load: LoadEstimator | undefined
  cluster: ClusterNode | undefined
}

/** Opens meetings within the server's limits, and keeps those that are running or have recently ended. */
export class MeetingRegistry {
  readonly running = new Map<string, Meeting>()
  readonly ended = new EndedMeetings()
  readonly #options: MeetingRegistryOptions
  readonly #memory: MemoryBudget
  readonly #fileMemory: MemoryBudget
  #now = 0

  constructor(options: MeetingRegistryOptions) {
    this.#options = options
    this.#memory = { bytesLeft: options.limits.allMaskBytes, refusal: 'server-memory' }
    this.#fileMemory = { bytesLeft: options.limits.allFileBytes, refusal: 'server-memory' }
  }

  advance(now: number): void {
    this.#now = now
    for (const meeting of this.running.values()) meeting.advance(now)
  }

  /** At a limit, this refuses the opener instead. With a lease, other nodes already run the meeting. */
  open(opener: SeatConnection, id: string, charter: Charter, now: number, lease?: Lease): Meeting | void {
    const { limits, quotas, load, cluster } = this.#options
    if (this.running.size >= limits.meetings) return opener.refuse('meetings')
    const quota = quotas.openMeeting(opener.transport.network)
    if (!quota) return opener.refuse('meetingsPerAddress')

    const meeting: Meeting = new Meeting(
      {
        ...this.#options,
        charter,
        originDate: lease?.origin,
        // If the engine fails, clients reconnect by themselves, as they do after a restart.
        evaluator: this.#options.createEvaluator(charter.settings, () => meeting.close('shutdown')),
        // With a lease, the opener may be any guest, and a guest's address must not limit the masks.
        sharedBudgets: lease ? [this.#memory] : [quota.memory, this.#memory],
        fileBudgets: lease ? [this.#fileMemory] : [quota.fileMemory, this.#fileMemory],
        fits: (wanted, present) => load?.fits(wanted, present) ?? true,
        roomFor: (roomSlots) => load?.roomFor(charter.settings, roomSlots) ?? Infinity,
        onClose: (notice) => {
          quota.release()
          this.running.delete(id)
          cluster?.closePartition(id, notice)
          if (notice) this.ended.add(id, meeting.charter.version, notice, this.#now)
        },
      },
      now,
    )
    cluster?.openPartition(id, meeting, lease, now)
    this.running.set(id, meeting)
    this.ended.delete(id)
    return meeting
  }
}
