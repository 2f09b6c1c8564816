import { BURST_SECONDS, type LimitName, type ServerLimits, TokenBucket } from '@sotto/protocol'
import type { MemoryBudget } from '../common/memory-budget.ts'

interface Usage {
  connections: number
  meetings: number
  readonly arrivals: TokenBucket
  readonly memory: MemoryBudget
  readonly fileMemory: MemoryBudget
}

/** Enforces the per-address limits on connections, meetings and memory, and the total on connections. */
export class AddressQuotas {
  readonly #limits: ServerLimits
  readonly #usage = new Map<string, Usage>()
  #connections = 0

  constructor(limits: ServerLimits) {
    this.#limits = limits
  }

  get size(): number {
    return this.#usage.size
  }

  /** Counts a new connection, or returns the limit that it would exceed. */
  connect(network: string, now: number): LimitName | undefined {
    const { connections, connectionsPerAddress, connectionsPerSecond, maskBytesPerAddress } = this.#limits
    if (this.#connections >= connections) return 'connections'
    const usage: Usage = this.#usage.get(network) ?? {
      connections: 0,
      meetings: 0,
      arrivals: new TokenBucket(connectionsPerSecond, BURST_SECONDS),
      memory: { bytesLeft: maskBytesPerAddress, refusal: 'address-memory' },
      fileMemory: { bytesLeft: this.#limits.fileBytesPerAddress, refusal: 'address-memory' },
    }
    this.#usage.set(network, usage)
    if (usage.connections >= connectionsPerAddress) return 'connectionsPerAddress'
    if (!usage.arrivals.take(now)) return 'connectionsPerSecond'
    usage.connections++
    this.#connections++
    return undefined
  }

  disconnect(network: string): void {
    this.#usage.get(network)!.connections--
    this.#connections--
  }

  /** Counts a meeting for a connected address. Returns undefined if it has reached its limit. */
  openMeeting(network: string): (Pick<Usage, 'memory' | 'fileMemory'> & { release(): void }) | undefined {
    const usage = this.#usage.get(network)!
    if (usage.meetings >= this.#limits.meetingsPerAddress) return undefined
    usage.meetings++
    return { memory: usage.memory, fileMemory: usage.fileMemory, release: () => usage.meetings-- }
  }

  sweep(now: number): void {
    for (const [network, { connections, meetings, arrivals }] of this.#usage) {
      if (connections + meetings === 0 && arrivals.isFull(now)) this.#usage.delete(network)
    }
  }
}
