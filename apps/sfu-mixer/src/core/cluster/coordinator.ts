import { isCharterOf, type LeaderMessage, meetingIdOf } from '@sotto/protocol'
import type { MaskMessage } from '../mixing/mix-pipeline.ts'
import type { MessageDrop } from '../common/server-stats.ts'
import {
  type NodeMessage,
  type Lease,
  nodeOf,
  type CoordinatorCommand,
  type FollowerReport,
} from './messages.ts'
import type { Site } from './site.ts'
import { MaskFanout } from './mask-fanout.ts'

/** Time for every node to hear at which tick an update takes effect. */
const NOTICE_MS = 80

interface Link {
  readonly id: number
  readonly seats: Set<number>
  sent: number
  received: number
}

export interface CoordinatorOptions {
  node: number
  site: Site
  send(to: number, body: NodeMessage): void
  /** Whether any other node has people in the meeting, linked or not. */
  shared(): boolean
}

/** The leader's node. It takes each order to the nodes that it concerns, and their seats' words to the leader. */
export class Coordinator {
  readonly #options: CoordinatorOptions
  readonly #site: Site
  readonly #links = new Map<number, Link>()
  /** By epoch and kind. */
  readonly #spreads = new Map<string, MaskFanout>()

  constructor(options: CoordinatorOptions) {
    this.#options = options
    this.#site = options.site
  }

  isLinkedTo(node: number): boolean {
    return this.#links.has(node)
  }

  obey(message: LeaderMessage): MessageDrop | void {
    const site = this.#site
    const owner = site.chair.sessionTag
    if ('kind' in message) return this.#takeMasks(message)
    if ('seat' in message) {
      const node = nodeOf(message.seat)
      if (node === this.#options.node) return site.obey(message, owner)
      return this.#links.get(node)?.seats.has(message.seat) ? this.#pass(node, message) : 'gone'
    }
    // Ending it closes this too, so the others hear of that first.
    const dropped = message.type === 'end' ? undefined : site.obey(message, owner)
    if (dropped) return dropped
    for (const node of this.#links.keys()) this.#pass(node, message)
    if (message.type === 'end') site.obey(message, owner)
  }

  receive(from: number, body: Extract<NodeMessage, { type: 'attach' | 'report' }>): void {
    if (body.type === 'attach') {
      this.#drop(from)
      this.#links.set(from, { id: body.link, seats: new Set(), sent: 0, received: 0 })
      return this.#order(from, { type: 'plan', epochs: this.#site.sound.epochs.plan as Lease['epochs'] })
    }
    const link = this.#links.get(from)
    if (link?.id !== body.link) return this.#options.send(from, { type: 'detach', link: body.link })
    if (body.count === link.received++) this.#hear(from, link, body.report)
    else this.#drop(from)
  }

  /** Call a few times a second, with the nodes that are in the meeting. */
  pulse(alive: (node: number) => boolean): void {
    for (const node of this.#links.keys()) {
      if (alive(node)) this.#order(node, { type: 'nothing' })
      else this.#drop(node)
    }
    for (const [key, { header }] of this.#spreads)
      if (!this.#site.sound.epochs.find(header.epoch)) this.#spreads.delete(key)
  }

  /** The others then link again, and their people are greeted again. */
  dropAll(): void {
    for (const node of this.#links.keys()) this.#drop(node)
  }

  #drop(node: number): void {
    const link = this.#links.get(node)
    if (!link) return
    this.#links.delete(node)
    this.#options.send(node, { type: 'detach', link: link.id })
    for (const seat of link.seats) this.#site.tellLeader({ type: 'member-left', seat })
    for (const spread of this.#spreads.values()) {
      spread.nodes.delete(node)
      this.#ready(spread, node)
    }
  }

  #hear(from: number, { seats }: Link, report: FollowerReport): void {
    const site = this.#site
    if (report.type === 'nothing') return
    if (report.type === 'charter') {
      const isNewer = report.charter.version > site.chair.charter.version
      if (isNewer && isCharterOf(meetingIdOf(site.chair.charter.meetingKey), report.charter))
        site.amend(report.charter)
      return
    }
    if (report.type === 'seat') {
      const { message } = report
      if (!('seat' in message) || nodeOf(message.seat) !== from) return
      if (message.type === 'member-arrived') seats.add(message.seat)
      if (message.type === 'member-left') seats.delete(message.seat)
      return site.tellLeader(message)
    }
    const spread = this.#spreads.get(keyOf(report))
    if (spread?.header.version !== report.version) return
    if (report.type === 'ready') return this.#ready(spread, from)
    site.sound.refuse(report, report.reason)
    site.sound.epochs.find(report.epoch)?.withdraw([report.kind])
    this.#withdraw(spread)
  }

  /** This node checks the whole update, and keeps its own seats' masks. A node checks the ranges of those that it gets. */
  #takeMasks(message: MaskMessage): void {
    const { sound } = this.#site
    const refused = sound.receiveMasks(message, true)
    let spread = this.#spreads.get(keyOf(message))
    const isNew = message.type === 'masks-begin' && spread?.header.version !== message.version
    if (isNew && !refused && sound.epochs.find(message.epoch)!.isStaged(message)) {
      spread = new MaskFanout(message, sound.masks.wireBytes(message.kind), this.#links.keys())
      this.#spreads.set(keyOf(message), spread)
    }
    if (spread?.header.version !== message.version || spread.unready) return
    if (refused) return this.#withdraw(spread)

    if (message.type === 'mask-piece') {
      const { node, offset } = spread.locate(message.offset)
      if (spread.nodes.has(node)) this.#pass(node, { ...message, offset })
      return
    }
    for (const node of spread.nodes)
      this.#pass(node, { ...message, ...(message.type === 'masks-begin' && spread.headerFor(node)) })
    if (message.type === 'masks-begin') return
    spread.unready = new Set([this.#options.node, ...spread.nodes])
    this.#ready(spread, this.#options.node)
  }

  /** Once every node holds its part, all are told the tick. */
  #ready(spread: MaskFanout, node: number): void {
    if (!spread.unready?.delete(node) || spread.unready.size > 0) return
    const { sound, chair } = this.#site
    const notice = this.#options.shared() ? Math.ceil(NOTICE_MS / chair.charter.settings.batchMs) : 0
    const tick = sound.mixer.tick + 1 + notice
    this.#spreads.delete(keyOf(spread.header))
    sound.epochs.find(spread.header.epoch)?.schedule(spread.header, tick)
    for (const other of this.#links.keys())
      this.#order(other, { ...spread.headerFor(other), type: 'apply', tick })
  }

  #withdraw({ header: { epoch, kind, version }, nodes }: MaskFanout): void {
    this.#spreads.delete(keyOf({ epoch, kind }))
    for (const node of nodes) this.#order(node, { type: 'withdraw', epoch, kind, version })
  }

  #pass(node: number, message: LeaderMessage): void {
    this.#order(node, { type: 'leader', message, owner: this.#site.chair.sessionTag })
  }

  #order(node: number, order: CoordinatorCommand): void {
    const link = this.#links.get(node)!
    this.#options.send(node, { type: 'order', link: link.id, count: link.sent++, order })
  }
}

const keyOf = ({ epoch, kind }: { epoch: number; kind: string }): string => `${epoch} ${kind}`
