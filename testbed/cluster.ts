// Several hubs in one simulation, with a stand-in for NATS: subjects that keep their order, and two watched buckets.
import type { Bus, Hub, HubOptions } from '@sotto/sfu-mixer/core'
import type { Actor, Simulation } from './simulation.ts'

export interface Node {
  readonly number: number
  readonly url: string
  readonly hub: Hub
  alive: boolean
  /** Whether it reaches NATS. */
  linked: boolean
}

export class SimulatedCluster {
  readonly nodes: Node[] = []
  /** The node that the next actor's link leads to. */
  entry = 0
  delayMs = 1
  /** Decides what arrives in a message's place, and how much later. */
  tamper = (bytes: Uint8Array, _from: Node, _to: Node): { bytes: Uint8Array; laterMs?: number }[] => [
    { bytes },
  ]
  readonly #sim: Simulation
  readonly #leases = new Map<string, Uint8Array>()
  readonly #entries = new Map<Actor, Node>()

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

  add(options: Partial<HubOptions> = {}): Node {
    const number = this.nodes.length + 1
    const url = `https://node${number}.example/`
    const cluster = { node: number, url, bus: this.#busOf(() => node) }
    const node: Node = {
      number,
      url,
      hub: this.#sim.createHub(undefined, { ...options, cluster }),
      alive: true,
      linked: false,
    }
    this.nodes.push(node)
    this.link(node)
    return node
  }

  /** Gives the index of the node that someone is on. */
  whereIs({ wire }: Actor): number {
    return this.nodes.findIndex(({ hub }) => hub === wire.hub)
  }

  kill(node: Node): void {
    node.alive = node.linked = false
    for (const { wire } of this.#sim.actors) if (wire.hub === node.hub) wire.reset()
  }

  link(node: Node): void {
    node.linked = true
    for (const [meeting, bytes] of this.#leases)
      this.#deliver(node, (now) => node.hub.cluster!.hearLease(meeting, bytes, now))
    node.hub.cluster!.reconnected()
  }

  stopNats(): void {
    this.#leases.clear()
    for (const node of this.nodes) node.linked = false
  }

  #busOf(self: () => Node): Bus {
    const atNats = (step: () => void): void => {
      if (self().linked) this.#sim.scheduler.after(this.delayMs / 2, step)
    }
    return {
      send: (number, sent) => {
        const to = this.nodes[number - 1]!
        for (const { bytes, laterMs = 0 } of this.tamper(sent, self(), to))
          atNats(() => this.#deliver(to, (now) => to.hub.cluster!.receive(bytes, now), laterMs))
      },
      beat: (bytes) =>
        atNats(() => {
          for (const to of this.nodes)
            this.#deliver(to, (now) => to.hub.cluster!.hearNode(String(self().number), bytes, now))
        }),
      updateLease: (meeting, decide) =>
        atNats(() => {
          const bytes = decide(this.#leases.get(meeting))
          if (!bytes) return
          this.#leases.set(meeting, bytes)
          for (const to of this.nodes)
            this.#deliver(to, (now) => to.hub.cluster!.hearLease(meeting, bytes, now))
        }),
    }
  }

  #deliver(to: Node, news: (now: number) => void, laterMs = 0): void {
    const { scheduler } = this.#sim
    if (to.linked)
      scheduler.after(this.delayMs / 2 + laterMs, () => (to.linked ? news(scheduler.now) : undefined))
  }
}
