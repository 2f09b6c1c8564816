import {
  createHostRecord,
  type HostRecord,
  meetingOf,
  mergeRecords,
  openKeyFile,
  sealKeyFile,
  withDetails,
} from '@sotto/client'
import { phrase, type Settings, t, UserError } from '@sotto/protocol'
import { Observable } from './observable.ts'
import { hostIdentity, hostRecordOf, hostRecords, lastingIdentity } from './storage.ts'
import { askToPersist } from './stored-value.ts'
import type { MergeStored, VisitFeature } from './visit-feature.ts'
import { forgetJournals } from './visit-memory.ts'

export const NOT_STORED = phrase(
  'This browser would not store the keys: its storage is full, blocked or damaged.',
)

const newestFirst = (): HostRecord[] => hostRecords().sort((a, b) => (b.created ?? 0) - (a.created ?? 0))

/** Stores the keys of the meetings that this browser can host. A method that throws changes nothing. */
export class HostKeyStore extends Observable<HostRecord[]> {
  readonly #features: readonly VisitFeature[]

  constructor(features: readonly VisitFeature[]) {
    super(newestFirst())
    this.#features = features
    addEventListener('storage', () => this.refresh())
  }

  refresh(): void {
    this.set(newestFirst())
  }

  /** Makes the record of a new meeting, without storing it. */
  create(settings: Settings): HostRecord {
    return { ...createHostRecord(settings, lastingIdentity(hostIdentity)), created: Date.now() }
  }

  createAndStore(settings: Settings, title: string): void {
    this.update(this.create(settings), (record) => withDetails(record, { title }))
  }

  /** Changes the newest copy of the record. */
  update(record: HostRecord, change: (newest: HostRecord) => HostRecord): void {
    const stored = hostRecordOf(meetingOf(record))
    if (!stored.write(change(stored.read() ?? record))) throw new UserError('state', t(NOT_STORED))
    askToPersist()
    this.refresh()
  }

  forget(record: HostRecord): void {
    hostRecordOf(meetingOf(record)).remove()
    forgetJournals(meetingOf(record))
    for (const feature of this.#features) feature.onForgetMeeting?.(meetingOf(record))
    this.refresh()
  }

  export(passphrase: string): Promise<string> {
    const keys = { identity: lastingIdentity(hostIdentity), meetings: hostRecords() }
    for (const feature of this.#features)
      Object.assign(keys, feature.exportKeys?.(keys.meetings.map(meetingOf)))
    return sealKeyFile(keys, passphrase)
  }

  /** Merges a key file into the store, and returns its number of meetings. Each keeps its own host key. */
  async import(text: string, passphrase: string): Promise<number> {
    const keys = await openKeyFile(text, passphrase)
    const undo: (() => void)[] = []
    const merge: MergeStored = (value, merged) => {
      const before = value.read()
      if (!value.write(merged(before))) throw new UserError('state', t(NOT_STORED))
      undo.push(() => (before ? value.write(before) : value.remove()))
    }
    try {
      for (const record of keys.meetings)
        merge(hostRecordOf(meetingOf(record)), (before) => (before ? mergeRecords(before, record) : record))
      for (const feature of this.#features) feature.importKeys?.(keys, merge)
      merge(hostIdentity, () => ({ version: 1 as const, identity: keys.identity }))
    } catch (error) {
      for (const step of undo.reverse()) step()
      throw new UserError(
        'state',
        t('{problem} Nothing was imported.', { problem: (error as Error).message }),
      )
    }
    askToPersist()
    this.refresh()
    return keys.meetings.length
  }
}
