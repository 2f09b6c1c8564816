// The polls that a host has prepared, kept in local storage for each meeting.
import { bytesToHex } from '@noble/hashes/utils.js'
import { type HostKeys, meetingOf } from '@sotto/client'
import { POLL_LIMITS, PollDraft, PollDrafts, t, UserError } from '@sotto/protocol'
import { type StoredValue, storedValue } from '../../../state/stored-value.ts'
import type { MergeStored } from '../../../state/visit-feature.ts'

const storedFor = (meeting: Uint8Array): StoredValue<PollDrafts> =>
  storedValue('localStorage', `sotto.poll-drafts.${bytesToHex(meeting)}`, PollDrafts)

/** The same for equal drafts, since parsing puts the fields in one order. */
export const keyOfDraft = (draft: PollDraft): string => JSON.stringify(PollDraft.parse(draft))

function withoutRepeats(all: PollDraft[]): PollDrafts {
  const drafts = [...new Map(all.map((draft) => [keyOfDraft(draft), draft])).values()]
  if (drafts.length > POLL_LIMITS.drafts)
    throw new UserError(
      'limit',
      t('A meeting can have at most {most} draft polls. Delete some first.', { most: POLL_LIMITS.drafts }),
    )
  return { version: 1, drafts }
}

export const readDrafts = (meeting: Uint8Array): PollDraft[] => storedFor(meeting).read()?.drafts ?? []

/** It reads them afresh, so that what another tab has saved is not lost. Throws a UserError on failure. */
export function changeDrafts(meeting: Uint8Array, change: (drafts: PollDraft[]) => PollDraft[]): void {
  if (!storedFor(meeting).write(withoutRepeats(change(readDrafts(meeting)))))
    throw new UserError(
      'state',
      t('This browser would not store the drafts: its storage is full, blocked or damaged.'),
    )
}

export const forgetDrafts = (meeting: Uint8Array): void => storedFor(meeting).remove()

export function exportDrafts(meetings: Uint8Array[]): Pick<HostKeys, 'drafts'> {
  const entries = meetings.flatMap((meeting) => {
    const drafts = storedFor(meeting).read()
    return drafts ? [[bytesToHex(meeting), drafts] as const] : []
  })
  return { drafts: Object.fromEntries(entries) }
}

export function importDrafts(keys: HostKeys, merge: MergeStored): void {
  for (const meeting of keys.meetings.map(meetingOf)) {
    const imported = keys.drafts?.[bytesToHex(meeting)]?.drafts
    if (imported)
      merge(storedFor(meeting), (before) => withoutRepeats([...(before?.drafts ?? []), ...imported]))
  }
}
