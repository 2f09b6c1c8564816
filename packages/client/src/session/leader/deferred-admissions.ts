import { phrase } from '@sotto/protocol'
import type { OrderLog, PendingOrder } from './order-log.ts'
import type { OpenedKnock } from './waiting-room.ts'

export interface Admission {
  /** Without it, they enter their usual room. */
  room: number | undefined
  at: number
}

const orderFor = ({ name }: OpenedKnock, { at }: Admission): PendingOrder => ({
  verb: phrase('Admit {names}'),
  name,
  at,
})

/** A chair's admissions that wait until the mixer keeps the rooms apart. No snapshot has them, so they are reported from here. */
export class DeferredAdmissions extends Map<OpenedKnock, Admission> {
  get orders(): PendingOrder[] {
    return [...this].map(([knock, admission]) => orderFor(knock, admission))
  }

  abandon(knock: OpenedKnock, log: OrderLog): void {
    const admission = this.get(knock)
    if (admission) log.fail([orderFor(knock, admission)])
    this.delete(knock)
  }
}
