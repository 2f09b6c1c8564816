import { type EndNotice, endTranscript, isCharterOf, mayLead, verify } from '@sotto/protocol'

/** A server remembers an end for an hour. The rest allows for clocks that differ. */
const RECENT_MS = 2 * 3_600_000

/**
 * Whether a leader has signed this end of this meeting, lately. `era` is that of the last state that the reader holds.
 * Someone who has been in the meeting since that state needs no date to tell an old notice from a new one.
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
