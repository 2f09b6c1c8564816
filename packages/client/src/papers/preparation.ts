// Changes to a meeting that its host is not leading. Their date decides which device's copy an import keeps.
import type { MeetingDetails } from '@sotto/protocol'
import { withChanges } from '../session/document-versions.ts'
import { checkedDetails, checkedRoll, type RollRow } from '../session/documents.ts'
import type { HostRecord } from '../session/records.ts'

/** The title and the time go into the invite link. The agenda is shown to those who are let in. */
export function withDetails(
  record: HostRecord,
  details: MeetingDetails,
  date: number = Date.now(),
): HostRecord {
  const written = withChanges(record.ledger, { details: checkedDetails(details) }, 'host', date)
  return { ...record, ledger: { ...record.ledger, ...written } }
}

/** Replaces the roll, and adds the rooms that it names. */
export function withRoll(
  record: HostRecord,
  rows: readonly RollRow[],
  quorum?: number,
  date: number = Date.now(),
): HostRecord {
  const { documents, breakouts } = record.ledger
  const earlier = { roll: documents?.roll, rooms: breakouts.names, settings: record.settings }
  const { roll, rooms: names } = checkedRoll(rows, quorum, earlier)
  const written = withChanges(record.ledger, { roll }, 'host', date)
  return { ...record, ledger: { ...record.ledger, ...written, breakouts: { ...breakouts, names } } }
}
