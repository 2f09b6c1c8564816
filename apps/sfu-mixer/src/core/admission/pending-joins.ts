import type { Charter } from '@sotto/protocol'
import type { ClientConnection } from './client-connection.ts'

/** Clients that wait for a meeting to open: early guests, or those back before the leader after a restart. */
export class PendingJoins {
  readonly #byMeeting = new Map<string, Map<ClientConnection, Charter | undefined>>()
  readonly #meetingOf = new Map<ClientConnection, string>()

  has(client: ClientConnection): boolean {
    return this.#meetingOf.has(client)
  }

  waitingFor(id: string): ReadonlyMap<ClientConnection, Charter | undefined> {
    return this.#byMeeting.get(id) ?? new Map()
  }

  add(id: string, client: ClientConnection, charter: Charter | undefined): void {
    this.remove(client)
    this.#byMeeting.set(id, (this.#byMeeting.get(id) ?? new Map()).set(client, charter))
    this.#meetingOf.set(client, id)
  }

  remove(client: ClientConnection): void {
    const id = this.#meetingOf.get(client)
    if (id === undefined) return
    const waiting = this.#byMeeting.get(id)!
    waiting.delete(client)
    this.#meetingOf.delete(client)
    if (waiting.size === 0) this.#byMeeting.delete(id)
  }

  /** Shows the clients that their sockets are alive. */
  sendHeartbeats(): void {
    for (const client of this.#meetingOf.keys()) client.send({ type: 'heartbeat' })
  }
}
