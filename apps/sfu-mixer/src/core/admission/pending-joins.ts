import type { Charter } from '@sotto/protocol'
import type { ClientConnection } from './client-connection.ts'

/** Those who wait for a meeting that is not open: early guests, and after a restart, whoever is back before the leader. */
export class PendingJoins {
  readonly #byMeeting = new Map<string, Map<ClientConnection, Charter | undefined>>()
  readonly #meetingOf = new Map<ClientConnection, string>()

  has(caller: ClientConnection): boolean {
    return this.#meetingOf.has(caller)
  }

  /** Each with the charter that they brought. */
  waitingFor(id: string): ReadonlyMap<ClientConnection, Charter | undefined> {
    return this.#byMeeting.get(id) ?? new Map()
  }

  add(id: string, caller: ClientConnection, charter: Charter | undefined): void {
    this.remove(caller)
    this.#byMeeting.set(id, (this.#byMeeting.get(id) ?? new Map()).set(caller, charter))
    this.#meetingOf.set(caller, id)
  }

  remove(caller: ClientConnection): void {
    const id = this.#meetingOf.get(caller)
    if (id === undefined) return
    const waiting = this.#byMeeting.get(id)!
    waiting.delete(caller)
    this.#meetingOf.delete(caller)
    if (waiting.size === 0) this.#byMeeting.delete(id)
  }

  /** Shows them that the socket is alive. */
  beat(): void {
    for (const caller of this.#meetingOf.keys()) caller.send({ type: 'heartbeat' })
  }
}
