import type { ClusterBus, Hub, HubOptions } from '@sotto/sfu-mixer/core'
import type { Actor, Simulation } from './simulation.ts'

export interface SimulatedNode {
  readonly number: number
  readonly url: string
  readonly hub: Hub
  alive: boolean
  reachesNats: boolean
}

/** Runs several hubs in one simulation, on a fake NATS with ordered subjects and two watched buckets. */
export class SimulatedCluster {
  readonly nodes: SimulatedNode[] = []
  /** The index of the node that the next actor connects to. */
  entry = 0
  delayMs = 1
  /** Decides what arrives instead of a message between two nodes, and how much later. */
  tamper = (
    bytes: Uint8Array,
    _from: SimulatedNode,
    _to: SimulatedNode,
  ): { bytes: Uint8Array; laterMs?: number }[] => [{ bytes }]
  readonly #sim: Simulation
  readonly #leases = new Map<string, Uint8Array>()
  readonly #entries = new Map<Actor, SimulatedNode>()

  constructor(sim: Simulation, count: number, options: (index: number) => Partial<HubOptions> = () => ({})) {
    this.#sim = sim
    for (let i = 0; i < count; i++) this.add(options(i))
    sim.route = (actor, nodeUrl) => {
      if (!this.#entries.has(actor)) this.#entries.set(actor, this.nodes[this.entry]!)
      const node = this.nodes.find(({ url }) => url === nodeUrl) ?? this.#entries.get(actor)!
      return node.alive ? node.hub : undefined
    }
    sim.scheduler.every(2, () => {
      for (const { hub, alive } of this.nodes) if (alive) hub.advance(sim.scheduler.now)
    })
  }

  add(options: Partial<HubOptions> = {}): SimulatedNode {
    const number = this.nodes.length + 1
    const url = `https://node${number}.example/`
    const cluster = { node: number, url, bus: this.#busOf(() => node) }
    const node: SimulatedNode = {
      number,
      url,
      hub: this.#sim.createHub(undefined, { ...options, cluster }),
      alive: true,
      reachesNats: false,
    }
    this.nodes.push(node)
    this.connectToNats(node)
    return node
  }

  /** Returns the index of the node that someone is on. */
  whereIs({ network }: Actor): number {
    return this.nodes.findIndex(({ hub }) => hub === network.hub)
  }

  kill(node: SimulatedNode): void {
    node.alive = node.reachesNats = false
    for (const { network } of this.#sim.actors) if (network.hub === node.hub) network.reset()
  }

  connectToNats(node: SimulatedNode): void {
    node.reachesNats = true
    for (const [meeting, bytes] of this.#leases)
      this.#deliver(node, (now) => node.hub.cluster!.receiveLease(meeting, bytes, now))
    node.hub.cluster!.reconnected()
  }

  stopNats(): void {
    this.#leases.clear()
    for (const node of this.nodes) node.reachesNats = false
  }

  #busOf(self: () => SimulatedNode): ClusterBus {
    const atNats = (step: () => void): void => {
      if (self().reachesNats) this.#sim.scheduler.after(this.delayMs / 2, step)
    }
    return {
      send: (number, sent) => {
        const to = this.nodes[number - 1]!
        for (const { bytes, laterMs = 0 } of this.tamper(sent, self(), to))
          atNats(() => this.#deliver(to, (now) => to.hub.cluster!.receive(bytes, now), laterMs))
      },
      publishBeacon: (bytes) =>
        atNats(() => {
          for (const to of this.nodes)
            this.#deliver(to, (now) => to.hub.cluster!.receiveBeacon(String(self().number), bytes, now))
        }),
      updateLease: (meeting, decide) =>
        atNats(() => {
          const bytes = decide(this.#leases.get(meeting))
          if (!bytes) return
          this.#leases.set(meeting, bytes)
          for (const to of this.nodes)
            this.#deliver(to, (now) => to.hub.cluster!.receiveLease(meeting, bytes, now))
        }),
    }
  }

  #deliver(to: SimulatedNode, deliver: (now: number) => void, laterMs = 0): void {
    const { scheduler } = this.#sim
    if (to.reachesNats)
      scheduler.after(this.delayMs / 2 + laterMs, () => (to.reachesNats ? deliver(scheduler.now) : undefined))
  }
}
