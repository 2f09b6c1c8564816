import type { SessionMessage } from '../../transport/server-connection.ts'
import type { ServerTransport } from '../../transport/server-transport.ts'
import type { HeartbeatHandler } from './heartbeat-handler.ts'
import type { Visit } from './visit.ts'
import type { VisitParts } from './visit-parts.ts'

/**
 * Passes each of the server's messages to the part that handles it, and decides whether a redraw follows. A
 * new message is added to the switch here, or to the `routes` of its feature.
 */
export class MessageRouter {
  readonly #parts: VisitParts
  readonly #visit: Visit
  readonly #heartbeats: HeartbeatHandler

  constructor(parts: VisitParts, visit: Visit, heartbeats: HeartbeatHandler) {
    this.#parts = parts
    this.#visit = visit
    this.#heartbeats = heartbeats
  }

  /** Messages are handled one at a time. One whose connection has been lost by its turn is discarded. */
  receive(message: SessionMessage, from: ServerTransport): void {
    const { connection, tasks } = this.#parts
    tasks.queue(async () => (connection.transport === from ? this.#route(message) : undefined))
  }

  async #route(message: SessionMessage): Promise<void> {
    const { trust, member, election, serverRecords, countDropped } = this.#parts
    const visit = this.#visit
    visit.microphoneController.checkAbsence({ inContact: false })
    switch (message.type) {
      case 'hello':
        return visit.handleHello(message)
      case 'seated':
        return visit.handleSeated(message)
      case 'heartbeat':
        return this.#heartbeats.handle(message.quiet ?? false)
      case 'record':
        return serverRecords.receive(message.record)
      case 'presence':
        visit.handlePresence(message)
        return visit.update()
      case 'leading':
      case 'not-leading':
        election.receive(message)
        return visit.update()
      case 'charter':
        trust.updateCharter(message.charter)
        return visit.update()
      case 'knock-request':
      case 'handover-request':
      case 'welcome':
      case 'epoch-keys':
      case 'snapshot':
        if (!(await member.receive(message))) countDropped('refused')
        return
      case 'member-status':
      case 'mask-piece-ack':
        // These come by the hundred. The redraw after the next snapshot request shows what they changed.
        return election.forwardToLeader(message)
      case 'member-arrived':
      case 'member-left':
      case 'member-knock':
      case 'member-handover':
      case 'snapshot-request':
      case 'masks-staged':
      case 'masks-applied':
      case 'masks-refused':
        election.forwardToLeader(message)
        return visit.update()
      default:
        return this.#routeToFeature(message)
    }
  }

  #routeToFeature(message: SessionMessage): void {
    const { election, features, countDropped } = this.#parts
    const feature = features.find(({ routes }) => message.type in routes)
    const route = feature?.routes[message.type]
    if (route === 'leader' || route === 'leader-no-redraw') election.forwardToLeader(message)
    else if (!feature?.receive(message)) countDropped('refused')
    if (route === 'leader') this.#visit.update()
  }
}
