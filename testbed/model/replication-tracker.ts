import { HEARTBEAT_MS } from '@sotto/protocol'
import type { ModelPerson, ReferenceModel } from './reference-model.ts'

/** An order is in the next snapshot, which is sent within a heartbeat. */
const ORDER_MS = HEARTBEAT_MS + 100
/** After a connection is made, the knock and the key come before any snapshot. */
const ARRIVAL_MS = HEARTBEAT_MS + 300

/**
 * Works out from the clock alone who must have received the leader's last order. A leader who takes over
 * without it may lose orders, by design, so the events avoid that case.
 */
export class ReplicationTracker {
  readonly #model: ReferenceModel
  readonly #behind = new Set<ModelPerson>()
  readonly #connectedAt = new Map<ModelPerson, number>()
  #orderedAt = 0

  constructor(model: ReferenceModel) {
    this.#model = model
  }

  ordered(now: number): void {
    this.#orderedAt = now
    for (const person of this.#model.people) if (person !== this.#model.leader) this.#behind.add(person)
  }

  /** `by` is the latest time at which they will have a connection again. */
  reconnects(person: ModelPerson, by: number): void {
    this.#connectedAt.set(person, Math.max(by, this.#connectedAt.get(person) ?? 0))
  }

  /** Whether their knock has been answered and a snapshot has followed, provided that somebody leads. */
  hasArrived(person: ModelPerson, now: number): boolean {
    return now >= (this.#connectedAt.get(person) ?? 0) + ARRIVAL_MS
  }

  isBehind(person: ModelPerson): boolean {
    return this.#behind.has(person)
  }

  advance(now: number): void {
    if (!this.#model.leader || now < this.#orderedAt + ORDER_MS) return
    for (const person of this.#behind)
      if (person.presence === 'in' && this.hasArrived(person, now)) this.#behind.delete(person)
  }
}
