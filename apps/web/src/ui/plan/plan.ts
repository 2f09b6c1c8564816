import {
  type Host,
  type HostRecord,
  inviteLinkOf,
  type MeetingView,
  type PersonalLink,
  personalLinksOf,
  type RollRow,
  withDetails,
  withRoll,
} from '@sotto/client'
import type { MeetingDetails } from '@sotto/protocol'
import { APP_URL } from '../../state/app-url.ts'
import type { HostKeyStore } from '../../state/host-key-store.ts'

/** What a host prepares, whether the meeting is running or only saved. The setters throw a UserError. */
export interface Plan {
  link: string
  details: MeetingDetails
  rows: readonly RollRow[]
  quorum: number | undefined
  personalLinks(): PersonalLink[]
  setDetails(details: MeetingDetails): void
  setRoll(rows: readonly RollRow[], quorum: number | undefined): void
}

export function planOfSaved(record: HostRecord, keys: HostKeyStore): Plan {
  const { details = {}, roll } = record.ledger.documents ?? {}
  return {
    link: inviteLinkOf(record, APP_URL),
    details,
    rows: roll?.entries ?? [],
    quorum: roll?.quorum,
    personalLinks: () => personalLinksOf(record, APP_URL),
    setDetails: (changed) => keys.update(record, (stored) => withDetails(stored, changed)),
    setRoll: (rows, quorum) => keys.update(record, (stored) => withRoll(stored, rows, quorum)),
  }
}

export function planOfRunning(host: Host, { details, host: view }: MeetingView): Plan {
  return {
    link: view!.inviteLink,
    details,
    rows: view!.attendance?.entries ?? [],
    quorum: view!.attendance?.quorum,
    personalLinks: () => host.personalLinks(),
    setDetails: (changed) => host.setDetails(changed),
    setRoll: (rows, quorum) => host.setRoll(rows, quorum),
  }
}
