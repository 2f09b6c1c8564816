import { type EndNotice, endTranscript, isCharterOf, mayLead, verify } from '@sotto/protocol'

/** A server remembers an end for an hour. The rest allows for clocks that differ. */
const RECENT_MS = 2 * 3_600_000

/**
 * Whether a leader has signed this end of this meeting, and the server is not replaying an earlier one. `era`
 * is that of the reader's last state. For a reader who has been `present` since then, the era decides. For
 * anyone else, the notice must also be recent.
 */
export function isGenuineEnd(
  notice: EndNotice,
  meeting: Uint8Array,
  date: number,
  { era, present }: { era: number; present: boolean } = { era: 0, present: false },
): boolean {
  const { charter, leaderKey, signature } = notice
  if (notice.era < era || (!present && Math.abs(date - notice.date) > RECENT_MS)) return false
  if (!isCharterOf(meeting, charter) || !mayLead(charter, leaderKey, date)) return false
  return verify(signature, endTranscript(meeting, notice.era, notice.date), leaderKey)
}
