import { phrase } from '@sotto/protocol'
import type { OrderLog, PendingOrder } from './order-log.ts'
import type { OpenedKnock } from './waiting-room.ts'

export interface Admission {
  /** Without it, they enter their usual room. */
  room?: number
  /** When a chair ordered it. Without it, the entry rules let them in. */
  orderedAt?: number
}

const orderFor = ({ name }: OpenedKnock, { orderedAt }: Admission = {}): PendingOrder[] =>
  orderedAt === undefined ? [] : [{ verb: phrase('Admit {names}'), name, at: orderedAt }]

/** Admissions that wait until the mixer keeps the rooms apart. No snapshot has them, so they are reported from here. */
export class DeferredAdmissions extends Map<OpenedKnock, Admission> {
  get orders(): PendingOrder[] {
    return [...this].flatMap(([knock, admission]) => orderFor(knock, admission))
  }

  abandon(knock: OpenedKnock, log: OrderLog): void {
    log.fail(orderFor(knock, this.get(knock)))
    this.delete(knock)
  }
}
