import {
  createHostRecord,
  createIdentity,
  type HostRecord,
  meetingOf,
  mergeRecords,
  openKeyFile,
  sealKeyFile,
} from '@sotto/client'
import { sanitizeSingleLine, type Settings, UserError } from '@sotto/protocol'
import { Observable } from './observable.ts'
import { hostIdentity, hostRecordOf, hostRecords } from './storage.ts'

export const NOT_STORED = 'This browser would not store the keys: its storage is full, blocked or damaged.'

const newestFirst = (): HostRecord[] => hostRecords().sort((a, b) => (b.created ?? 0) - (a.created ?? 0))

/** The meetings that this browser can host. A call that cannot be met throws, and leaves the store as it was. */
export class HostKeyStore extends Observable<HostRecord[]> {
  constructor() {
    super(newestFirst())
    addEventListener('storage', () => this.refresh())
  }

  refresh(): void {
    this.set(newestFirst())
  }

  /** It is not stored yet. */
  create(settings: Settings, title = ''): HostRecord {
    return {
      ...createHostRecord(settings, identity()),
      title: sanitizeSingleLine(title),
      created: Date.now(),
    }
  }

  createAndStore(settings: Settings, title: string): void {
    const record = this.create(settings, title)
    if (!hostRecordOf(meetingOf(record)).write(record)) throw new UserError('state', NOT_STORED)
    // Browsers clear what they have not been asked to keep.
    void navigator.storage?.persist?.()
    this.refresh()
  }

  forget(record: HostRecord): void {
    hostRecordOf(meetingOf(record)).remove()
    this.refresh()
  }

  export(passphrase: string): Promise<string> {
    return sealKeyFile({ identity: identity(), meetings: hostRecords() }, passphrase)
  }

  /** Adds to what is here, and gives the number of meetings in the file. Each meeting keeps the host key that it has. */
  async import(text: string, passphrase: string): Promise<number> {
    const keys = await openKeyFile(text, passphrase)
    const undo: (() => void)[] = []
    const stored = keys.meetings.every((record) => {
      const place = hostRecordOf(meetingOf(record))
      const before = place.read()
      if (!place.write(before ? mergeRecords(before, record) : record)) return false
      return undo.push(() => (before ? place.write(before) : place.remove()))
    })
    if (!stored || !hostIdentity.write({ version: 1, identity: keys.identity })) {
      for (const step of undo.reverse()) step()
      throw new UserError('state', `${NOT_STORED} Nothing was imported.`)
    }
    this.refresh()
    return keys.meetings.length
  }
}

/** The key by which guests know this browser's owner. */
function identity(): string {
  const kept = hostIdentity.read() ?? { version: 1, identity: createIdentity() }
  hostIdentity.write(kept)
  return kept.identity
}
