import type { OfType } from '@sotto/protocol'
import type { Meeting } from '../meeting/meeting.ts'
import { isMaskMessage } from '../mixing/mix-controller.ts'
import type { CoordinatorCommand, FollowerReport, Lease, NodeMessage } from './messages.ts'
import type { PartitionContext } from './partition-context.ts'

const RETRY_MS = 250
/** How long the leader may take to welcome this node's seats again. */
const WELCOME_MS = { base: 3000, perSeat: 50 }

/** Runs on each node but the leader's. It carries out the coordinator's commands, and reports its seats. */
export class ClusterFollower {
  /** Names the coordinator's node. */
  lease: Lease
  readonly #meeting: Meeting
  readonly #context: PartitionContext
  #stream = 0
  /** The stream's sequence numbers. Undefined while this node is not attached. */
  #counts: { sent: number; received: number } | undefined
  #retryAt = 0
  /** Admitted seats that the leader has not welcomed since this stream began. */
  #unwelcomed = new Set<number>()
  #welcomeBy = 0

  constructor(meeting: Meeting, lease: Lease, context: PartitionContext) {
    this.#meeting = meeting
    this.lease = lease
    this.#context = context
  }

  /** A report is lost while this node is not attached. Each new stream begins by reporting every seat. */
  report(report: FollowerReport): void {
    if (this.#counts)
      this.#send({ type: 'report', stream: this.#stream, sequence: this.#counts.sent++, report })
  }

  /** Attaches, or sends a keepalive, which reveals a loss before it. Call it a few times a second. */
  maintain(now: number): void {
    if (this.#counts) {
      this.#silenceUnwelcomed(now)
      return this.report({ type: 'keepalive' })
    }
    if (now < this.#retryAt) return
    this.#retryAt = now + RETRY_MS
    this.#stream = this.#context.nextStreamId()
    this.#send({ type: 'attach', stream: this.#stream })
  }

  receive(message: OfType<NodeMessage, 'command' | 'detach'>, now: number): void {
    if (message.stream !== this.#stream) return
    if (message.type === 'command' && message.sequence === 0) this.#counts ??= { sent: 0, received: 0 }
    if (message.type === 'command' && message.sequence === this.#counts?.received) {
      this.#counts.received++
      return this.#handle(message.command, now)
    }
    this.#counts = undefined
    this.maintain(now)
  }

  #send(message: NodeMessage): void {
    this.#context.send([this.lease.node], message)
  }

  /** A client that ignores the request to knock is on no roster, so the host would be unable to mute it. */
  #silenceUnwelcomed(now: number): void {
    if (now < this.#welcomeBy || this.#meeting.arbiter.presence === 'host-away') return
    for (const seat of this.#unwelcomed) this.#meeting.mixing.epochs.remove(seat)
    this.#unwelcomed.clear()
  }

  #handle(command: CoordinatorCommand, now: number): void {
    const meeting = this.#meeting
    const { epochs } = meeting.mixing
    switch (command.type) {
      case 'plan':
        // If the seats here use other epochs, their clients have to reconnect and get new keys.
        if (!epochs.adopt(command.epochs)) return meeting.close()
        meeting.seats.cancelKnockRequests()
        this.#unwelcomed = new Set(meeting.seats.admitted.map(({ number }) => number))
        this.#welcomeBy = now + WELCOME_MS.base + WELCOME_MS.perSeat * this.#unwelcomed.size
        this.report({ type: 'charter', charter: meeting.charter })
        for (const { number } of meeting.seats.all)
          meeting.sendToLeader({ type: 'member-arrived', seat: number })
        return
      case 'leader':
        return this.#handleFromLeader(command)
      case 'apply':
        return epochs.find(command.epoch)?.schedule(command, command.tick)
      case 'withdraw':
        return epochs.find(command.epoch)?.withdraw([command.kind])
      case 'keys':
        // With no memory for them, the seats here would never be mixed, so their clients are sent to reconnect.
        return epochs.find(command.epoch)?.adoptKeys(command.bytes) ? meeting.close() : undefined
      case 'keepalive':
    }
  }

  #handleFromLeader({ message, sessionTag }: OfType<CoordinatorCommand, 'leader'>): void {
    if (message.type === 'welcome') this.#unwelcomed.delete(message.seat)
    if (!isMaskMessage(message)) return void this.#meeting.commands.handle(message, sessionTag)
    const { epoch, kind, version } = message
    const reason = this.#meeting.mixing.receiveMasks(message, true)
    if (reason) this.report({ type: 'refused', epoch, kind, version, reason })
    else if (message.type === 'masks-commit') this.report({ type: 'ready', epoch, kind, version })
  }
}
