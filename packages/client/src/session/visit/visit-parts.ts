import type { AudioController } from '../../media/audio-controller.ts'
import type { TaskTracker } from '../../runtime/task-tracker.ts'
import type { ServerConnection } from '../../transport/server-connection.ts'
import type { LeaderElection } from '../failover/leader-election.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import type { LeaderLiveness } from '../member/leader-liveness.ts'
import type { HeldKeys, Member } from '../member/member.ts'
import type { ServerRecordFetcher } from '../member/server-record-fetcher.ts'
import type { Feature } from './feature.ts'
import type { JournalKeeper } from './journal.ts'

/** The objects that make up one person's client. The classes in this folder coordinate them. */
export interface VisitParts {
  trust: LeaderTrust
  member: Member
  election: LeaderElection
  liveness: LeaderLiveness
  serverRecords: ServerRecordFetcher
  audio: AudioController<HeldKeys>
  connection: ServerConnection
  features: readonly Feature[]
  journal: JournalKeeper
  tasks: TaskTracker
  date: () => number
  now: () => number
  /** Like `now`, but it also counts the time for which the device has slept. */
  elapsed: () => number
  /** Tells the view's subscribers that it may have changed. */
  redraw: () => void
  countDropped: (cause: string) => void
  closeCryptoWorker: () => void
}
