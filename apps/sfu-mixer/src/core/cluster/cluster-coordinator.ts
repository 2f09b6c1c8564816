import { isCharterOf, type LeaderMessage, meetingIdOf, type OfType } from '@sotto/protocol'
import { nodeOf } from '../common/seat-numbers.ts'
import type { MessageDrop } from '../common/server-stats.ts'
import type { Meeting } from '../meeting/meeting.ts'
import { isMaskMessage, type MaskMessage } from '../mixing/mix-controller.ts'
import { MaskFanout } from './mask-fanout.ts'
import type { CoordinatorCommand, FollowerReport, NodeMessage } from './messages.ts'
import type { PartitionContext } from './partition-context.ts'

/** A mask update is scheduled this far ahead, so that every node learns its tick in time. */
const NOTICE_MS = 80

/** The numbered messages between the coordinator and one follower, and the seats that it has reported. */
interface Stream {
  readonly id: number
  readonly seats: Set<number>
  /** The last epoch whose evaluation keys it was sent. */
  keyedEpoch?: number
  sent: number
  received: number
}

/** Runs on the leader's node. It routes commands to other nodes, and their seats' messages to the leader. */
export class ClusterCoordinator {
  readonly #meeting: Meeting
  readonly #context: PartitionContext
  readonly #streams = new Map<number, Stream>()
  /** By epoch and kind of mask. */
  readonly #fanouts = new Map<string, MaskFanout>()

  constructor(meeting: Meeting, context: PartitionContext) {
    this.#meeting = meeting
    this.#context = context
  }

  hasFollower(node: number): boolean {
    return this.#streams.has(node)
  }

  route(command: LeaderMessage): MessageDrop | void {
    const { commands, arbiter } = this.#meeting
    const handleHere = (): MessageDrop | void => commands.handle(command, arbiter.sessionTag)
    if (isMaskMessage(command)) return this.#routeMasks(command)
    if ('seat' in command) {
      const node = nodeOf(command.seat)
      if (node === this.#context.node) return handleHere()
      return this.#streams.get(node)?.seats.has(command.seat) ? this.#forward(node, command) : 'gone'
    }
    // Ending the meeting closes this coordinator too, so the followers are told first.
    const dropped = command.type === 'end' ? undefined : handleHere()
    if (dropped) return dropped
    for (const node of this.#streams.keys()) {
      if (command.type === 'epoch-start') this.#sendKeys(node, command.epoch)
      this.#forward(node, command)
    }
    if (command.type === 'end') handleHere()
  }

  receive(from: number, message: OfType<NodeMessage, 'attach' | 'report'>): void {
    if (message.type === 'attach') {
      this.#detach(from)
      this.#streams.set(from, { id: message.stream, seats: new Set(), sent: 0, received: 0 })
      const { plan } = this.#meeting.mixing.epochs
      this.#send(from, { type: 'plan', epochs: plan })
      for (const { number, startsAt } of plan) if (startsAt !== undefined) this.#sendKeys(from, number)
      return
    }
    const stream = this.#streams.get(from)
    if (stream?.id !== message.stream)
      return this.#context.send([from], { type: 'detach', stream: message.stream })
    if (message.sequence === stream.received++) this.#handleReport(from, stream, message.report)
    else this.#detach(from)
  }

  /** Sends keepalives, and forgets dead followers and closed epochs. Call it a few times a second. */
  maintain(): void {
    const { liveNodes, meetingId } = this.#context
    for (const node of this.#streams.keys()) {
      if (liveNodes.isOtherIn(meetingId, node)) this.#send(node, { type: 'keepalive' })
      else this.#detach(node)
    }
    for (const [key, { header }] of this.#fanouts)
      if (!this.#meeting.mixing.epochs.find(header.epoch)) this.#fanouts.delete(key)
  }

  /** The followers then attach again, and the leader asks their seats to knock again. */
  detachAll(): void {
    for (const node of this.#streams.keys()) this.#detach(node)
  }

  #detach(node: number): void {
    const stream = this.#streams.get(node)
    if (!stream) return
    this.#streams.delete(node)
    this.#context.send([node], { type: 'detach', stream: stream.id })
    for (const seat of stream.seats) this.#meeting.sendToLeader({ type: 'member-left', seat })
    for (const fanout of this.#fanouts.values()) {
      fanout.nodes.delete(node)
      this.#markReady(fanout, node)
    }
  }

  #handleReport(from: number, { seats }: Stream, report: FollowerReport): void {
    const meeting = this.#meeting
    if (report.type === 'keepalive') return
    if (report.type === 'charter') {
      const isNewer = report.charter.version > meeting.charter.version
      if (isNewer && isCharterOf(meetingIdOf(meeting.charter.meetingKey), report.charter))
        meeting.updateCharter(report.charter)
      return
    }
    if (report.type === 'seat') {
      const { message } = report
      if (!('seat' in message) || nodeOf(message.seat) !== from) return
      if (message.type === 'member-arrived') seats.add(message.seat)
      if (message.type === 'member-left') seats.delete(message.seat)
      return meeting.sendToLeader(message)
    }
    const fanout = this.#fanouts.get(keyOf(report))
    if (fanout?.header.version !== report.version) return
    if (report.type === 'ready') return this.#markReady(fanout, from)
    meeting.mixing.refuseMasks(report, report.reason)
    meeting.mixing.epochs.find(report.epoch)?.withdraw([report.kind])
    this.#withdraw(fanout)
  }

  /** This node checks the update's structure. Each node validates and keeps the masks of its own seats. */
  #routeMasks(message: MaskMessage): void {
    const { mixing } = this.#meeting
    if (message.kind === 'keys') return void mixing.receiveMasks(message)
    const refused = mixing.receiveMasks(message, true)
    let fanout = this.#fanouts.get(keyOf(message))
    const isNew = message.type === 'masks-begin' && fanout?.header.version !== message.version
    if (isNew && !refused && mixing.epochs.find(message.epoch)!.isStaged(message)) {
      fanout = new MaskFanout(message, mixing.masks.wireBytes(message.kind), this.#streams.keys())
      this.#fanouts.set(keyOf(message), fanout)
    }
    if (fanout?.header.version !== message.version || fanout.awaited) return
    if (refused) return this.#withdraw(fanout)

    if (message.type === 'mask-piece') {
      const { node, offset } = fanout.locate(message.offset)
      if (fanout.nodes.has(node)) this.#forward(node, { ...message, offset })
      return
    }
    if (message.type === 'masks-begin') {
      for (const node of fanout.nodes) this.#forward(node, { ...message, ...fanout.headerFor(node) })
      return
    }
    for (const node of fanout.nodes)
      this.#forward(node, { ...message, shifts: fanout.shiftsFor(node, message.shifts) })
    fanout.notBefore = mixing.dueTickOf(message)
    fanout.awaited = new Set([this.#context.node, ...fanout.nodes])
    this.#markReady(fanout, this.#context.node)
  }

  /** Once every node holds its part of an update, this schedules it for the same tick on all of them. */
  #markReady(fanout: MaskFanout, node: number): void {
    if (!fanout.awaited?.delete(node) || fanout.awaited.size > 0) return
    const { mixing, settings } = this.#meeting
    const { liveNodes, meetingId } = this.#context
    const noticeTicks = liveNodes.othersIn(meetingId).length > 0 ? Math.ceil(NOTICE_MS / settings.batchMs) : 0
    const tick = Math.max(fanout.notBefore, mixing.mixer.tick + 1 + noticeTicks)
    this.#fanouts.delete(keyOf(fanout.header))
    mixing.epochs.find(fanout.header.epoch)?.schedule(fanout.header, tick)
    for (const other of this.#streams.keys())
      this.#send(other, { ...fanout.headerFor(other), type: 'apply', tick })
  }

  #withdraw({ header: { epoch, kind, version }, nodes }: MaskFanout): void {
    this.#fanouts.delete(keyOf({ epoch, kind }))
    for (const node of nodes) this.#send(node, { type: 'withdraw', epoch, kind, version })
  }

  #sendKeys(node: number, epoch: number): void {
    const { epochs, masks } = this.#meeting.mixing
    const keys = epochs.find(epoch)?.keys
    const bytes = keys && masks.wireFormOf(keys)
    const stream = this.#streams.get(node)!
    if (!bytes || stream.keyedEpoch === epoch) return
    stream.keyedEpoch = epoch
    this.#send(node, { type: 'keys', epoch, bytes })
  }

  #forward(node: number, message: LeaderMessage): void {
    this.#send(node, { type: 'leader', message, sessionTag: this.#meeting.arbiter.sessionTag })
  }

  #send(node: number, command: CoordinatorCommand): void {
    const stream = this.#streams.get(node)!
    this.#context.send([node], { type: 'command', stream: stream.id, sequence: stream.sent++, command })
  }
}

const keyOf = ({ epoch, kind }: { epoch: number; kind: string }): string => `${epoch} ${kind}`
