import { bytesToHex, hexToBytes } from '@noble/curves/utils.js'
import { createGuestRecord, type Ending, type GuestRecord, type HostRecord } from '@sotto/client'
import { type Invite, Signer } from '@sotto/protocol'

export interface Removal {
  person: SimulatedPerson
  signedBy: SimulatedPerson
}

export interface BrowserStorage {
  record: HostRecord | GuestRecord
  /** The removals that this browser had learnt of by then. */
  removals: readonly Removal[]
}

/** Someone with a signing key. They may use several tabs, devices and names. */
export class SimulatedPerson {
  readonly name: string
  readonly signingKey: string
  readonly isHost: boolean
  /** Their client is altered, so no guarantee applies to them. */
  altered = false
  /** The invite link that they join by. */
  invite: Invite | undefined
  ending: Ending['reason'] | undefined
  /** Copies of their storage, newest last. An earlier one is what a second device or a backup has. */
  readonly stored: BrowserStorage[]

  constructor(name: string, record: HostRecord | GuestRecord = createGuestRecord()) {
    this.name = name
    this.signingKey = bytesToHex(new Signer(hexToBytes(record.identity)).publicKey)
    this.isHost = 'meetingKey' in record
    this.stored = [{ record, removals: [] }]
  }

  hasKey(key: Uint8Array): boolean {
    return bytesToHex(key) === this.signingKey
  }

  /** Any other name that they use starts with their own. */
  goesBy(name: string | undefined): boolean {
    return name?.startsWith(this.name) ?? false
  }
}
