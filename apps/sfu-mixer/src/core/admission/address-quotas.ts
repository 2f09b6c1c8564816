import { BURST_SECONDS, type LimitName, type ServerLimits, TokenBucket } from '@sotto/protocol'
import type { MemoryBudget } from '../mixing/mask-store.ts'

interface Use {
  connections: number
  meetings: number
  readonly arrivals: TokenBucket
  readonly masks: MemoryBudget
}

/** What each address has in use. An address is forgotten as soon as it has nothing. */
export class AddressQuotas {
  readonly #limits: ServerLimits
  readonly #uses = new Map<string, Use>()
  #connections = 0

  constructor(limits: ServerLimits) {
    this.#limits = limits
  }

  get size(): number {
    return this.#uses.size
  }

  /** Counts a new connection, or gives the limit that it would pass. */
  connect(network: string, now: number): LimitName | undefined {
    const { connections, connectionsPerAddress, connectionsPerSecond, maskBytesPerAddress } = this.#limits
    if (this.#connections >= connections) return 'connections'
    const use: Use = this.#uses.get(network) ?? {
      connections: 0,
      meetings: 0,
      arrivals: new TokenBucket(connectionsPerSecond, BURST_SECONDS),
      masks: { bytesLeft: maskBytesPerAddress, refusal: 'address-memory' },
    }
    this.#uses.set(network, use)
    if (use.connections >= connectionsPerAddress) return 'connectionsPerAddress'
    if (!use.arrivals.take(now)) return 'connectionsPerSecond'
    use.connections++
    this.#connections++
    return undefined
  }

  disconnect(network: string): void {
    this.#uses.get(network)!.connections--
    this.#connections--
  }

  /** For an address that is connected. Gives nothing at the limit. */
  openMeeting(network: string): { masks: MemoryBudget; giveBack(): void } | undefined {
    const use = this.#uses.get(network)!
    if (use.meetings >= this.#limits.meetingsPerAddress) return undefined
    use.meetings++
    return { masks: use.masks, giveBack: () => use.meetings-- }
  }

  sweep(now: number): void {
    for (const [network, { connections, meetings, arrivals }] of this.#uses) {
      if (connections + meetings === 0 && arrivals.isFull(now)) this.#uses.delete(network)
    }
  }
}
