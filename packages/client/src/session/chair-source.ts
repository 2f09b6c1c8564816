import type { ChairState, Documents, WaitingPerson } from '@sotto/protocol'
import type { LeaderState, MemberRecord } from './leader-state.ts'

/** What a chair's screen is made from. The leader has it at first hand, and a co-host from their replica. */
export interface ChairSource extends Omit<ChairState, 'tickets'> {
  waiting: WaitingPerson[]
  documents: Documents
  breakouts: Pick<LeaderState['breakouts'], 'names' | 'open'>
  records: readonly MemberRecord[]
}
