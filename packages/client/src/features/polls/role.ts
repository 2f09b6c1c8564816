import type { PollState } from './poll-state.ts'
import type { PollJobs } from './poll-jobs.ts'
import type { PollTranscript } from './poll-transcript.ts'
import type { Statement } from '@sotto/protocol'

/** What a voter, a trustee and an auditor each use of their member's side of a poll. */
export interface RoleContext {
  transcript: PollTranscript
  jobs: PollJobs
  state: PollState
  /** Stores `state`. Call it before sending anything that depends on a change to it. */
  save(): void
  /** Signs a statement, and keeps it on the board. */
  post(
    statement: Pick<Statement, 'type' | 'index' | 'on'>,
    body?: Uint8Array,
    attachments?: Uint8Array[],
  ): void
  /** Undefined until all of them have been fetched. */
  attachments(digests: readonly Uint8Array[]): Uint8Array[] | undefined
}
