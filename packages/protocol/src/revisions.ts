// What has been added to protocol version 1 since its release. An older client drops a message that names such an
// addition, and would wait for ever. So it must be sent none, and be told why.
import type { Settings } from './settings.ts'

/** A knock carries this. One without it is from revision 0. */
export const PROTOCOL_REVISION = 1

/** The first whose clients can vote. */
export const POLLS_REVISION = 1

/** The oldest revision whose clients can take part in such a meeting. */
export function revisionFor({ suite, switchboard }: Settings): number {
  return suite === 'compact' && !switchboard ? 0 : 1
}
