import type { Hub } from '@sotto/sfu-mixer/core'
import { FieldRewriter } from '../../fuzz/field-rewriter.ts'
import type { Random } from '../../random.ts'
import { decode, type DecodedPacket, type PacketKind } from '../../simulation/packets.ts'
import type { Packet } from '../../simulation/simulated-network.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Simulation } from '../../simulation/simulation.ts'
import type { CheatingCoverage } from '../cheating-coverage.ts'
import { EpochRenumbering } from './epoch-renumbering.ts'

const ADVANCE_MS = 10
/** How many packets of each kind are kept for replays. */
const PACKETS_KEPT = 24

export interface Lie {
  name: string
  until: number
  covers(tab: SimulatedTab, packet: DecodedPacket): boolean
  /** Returns the packet that is delivered now instead of this one, if any. It may deliver more later. */
  apply(tab: SimulatedTab, packet: DecodedPacket): DecodedPacket | void
}

/** Wraps the honest server core, and drops, delays, replays, rewrites or forges the packets that pass. */
export class CheatingServer {
  readonly rewriter: FieldRewriter
  /** The people who are routed to a second core, which knows nothing of the first. */
  readonly splitOff = new Set<SimulatedTab['person']>()
  /** Packets for replays, by kind, the oldest first. */
  readonly recorded = new Map<PacketKind, { tab: SimulatedTab; packet: DecodedPacket; at: number }[]>()
  readonly #common = new Set<string>()
  readonly #sim: Simulation
  readonly #coverage: CheatingCoverage
  readonly #delivered: (tab: SimulatedTab, packet: DecodedPacket) => void
  #cores: { hub: Hub; numbers: EpochRenumbering }[] = []
  #lies: Lie[] = []

  constructor(
    sim: Simulation,
    random: Random,
    coverage: CheatingCoverage,
    delivered: (tab: SimulatedTab, packet: DecodedPacket) => void,
  ) {
    this.#delivered = delivered
    this.#sim = sim
    this.#coverage = coverage
    this.rewriter = new FieldRewriter(random)
    sim.scheduler.every(ADVANCE_MS, () => this.#cores.forEach(({ hub }) => hub.advance(sim.scheduler.now)))
    this.restart()
  }

  /** Forgets everything but the recorded packets. The caller must break the connections. */
  restart(): void {
    this.#cores = [0, 1].map(() => ({ hub: this.#sim.createHub(), numbers: new EpochRenumbering() }))
  }

  hubFor({ person }: SimulatedTab): Hub {
    return this.#cores[Number(this.splitOff.has(person))]!.hub
  }

  /** If two lies cover a packet, the later one applies. */
  begin(lie: Lie): void {
    this.#lies = [lie, ...this.#lies.filter(({ until }) => until > this.#sim.scheduler.now)]
  }

  stopLying(): void {
    this.#lies = []
  }

  /** Call after a quiet period. The kinds of packet seen since `from` are common, and others are rare. */
  noteCommonKinds(from: number): void {
    for (const [kind, packets] of this.recorded) if (packets.at(-1)!.at >= from) this.#common.add(kind)
  }

  isCommon(kind: string): boolean {
    return this.#common.has(kind)
  }

  carry(tab: SimulatedTab, bytes: Packet): void {
    const decoded = decode(bytes)
    if (!decoded) return
    const packet = decoded.direction === 'down' ? this.#translate(tab, decoded) : decoded
    this.#record(tab, packet)
    const lie = this.#lies.find((one) => one.until > this.#sim.scheduler.now && one.covers(tab, packet))
    if (lie) this.#count(lie.name, packet)
    const delivered = lie ? lie.apply(tab, packet) : packet
    if (delivered) this.#pass(tab, delivered)
  }

  /** Delivers what a lie has held back. */
  release(tab: SimulatedTab, packet: DecodedPacket, afterMs = 0): void {
    this.#sim.scheduler.after(afterMs, () => {
      this.#pass(tab, packet)
      return tab.participant.idle()
    })
  }

  /** Delivers a forged or replayed packet. */
  inject(name: string, tab: SimulatedTab, packet: DecodedPacket): void {
    this.#count(name, packet)
    this.release(tab, packet)
  }

  /** Returns the packet unchanged if no field of it can be changed. */
  rewrite(...what: Parameters<FieldRewriter['rewrite']>): DecodedPacket {
    const rewritten = this.rewriter.rewrite(...what)
    if (rewritten) this.#coverage.count('rewritten', rewritten.field)
    return rewritten?.packet ?? what[0]
  }

  #pass(tab: SimulatedTab, packet: DecodedPacket): void {
    if (packet.channel === 'media' && tab.asleep) return
    if (packet.direction === 'down') this.#delivered(tab, packet)
    tab.interceptor.pass(packet.direction === 'up' ? this.#translate(tab, packet) : packet)
  }

  #translate({ network }: SimulatedTab, packet: DecodedPacket): DecodedPacket {
    return this.#cores.find(({ hub }) => hub === network.hub)?.numbers.translate(packet) ?? packet
  }

  #record(tab: SimulatedTab, packet: DecodedPacket): void {
    const ofKind = this.recorded.get(packet.kind) ?? []
    // The older half is kept, so that a replay can be of something long past.
    if (ofKind.push({ tab, packet, at: this.#sim.scheduler.now }) > PACKETS_KEPT)
      ofKind.splice(PACKETS_KEPT / 2, 1)
    this.recorded.set(packet.kind, ofKind)
    if (packet.channel === 'socket') this.rewriter.learn(packet.content)
  }

  #count(name: string, { kind }: DecodedPacket): void {
    this.#coverage.count('lies', name)
    this.#coverage.count('liedAbout', kind)
  }
}
