import { bytes, KeyDelivery, PersonalNote, Status, STATUS_BYTES } from '@sotto/protocol'
import { deriveKey } from '../crypto/kdf.ts'
import { SealingKey } from '../crypto/sealing-key.ts'

const KEYS_ENVELOPE_BYTES = 432
const SEALED_KEY_BYTES = 80
const NOTE_PADDING_BYTES = 256
const EPOCH_LABEL = 'epoch delivery key'

/** The same for every member, whatever their room. */
export const keyDeliveryBytes = ({ audioKey }: Pick<KeyDelivery, 'audioKey'>): number =>
  audioKey.length + KEYS_ENVELOPE_BYTES

/** Who shares a group key: the people in one room, or those who may lead and so get the leader's state. */
const GROUP_LABELS = { room: 'room delivery key', state: 'replication delivery key' }
type Group = keyof typeof GROUP_LABELS

/**
 * The encrypted channel between the leader and one member, for statuses and keys. Only these two hold the
 * pair key, and it was delivered in answer to the member's signed knock, so a status needs no signature.
 */
export class PairChannel {
  readonly #pairKey: Uint8Array
  readonly #statuses: SealingKey
  #counter = 0

  constructor(pairKey: Uint8Array) {
    this.#pairKey = pairKey
    this.#statuses = this.sealingKey('status key')
  }

  /** The counter of the last status that this end sealed or opened. */
  get counter(): number {
    return this.#counter
  }

  sealStatus(status: Omit<Status, 'counter'>): Uint8Array {
    return this.#statuses.seal({ ...status, counter: ++this.#counter }, STATUS_BYTES)
  }

  /** Opens a status only if it is newer than the last, so that a server cannot replay one. */
  openStatus(body: Uint8Array): Status | undefined {
    const status = this.#statuses.open(Status, body)
    if (!status || status.counter <= this.#counter) return undefined
    this.#counter = status.counter
    return status
  }

  sealKeys(keys: KeyDelivery): Uint8Array {
    return this.sealingKey(EPOCH_LABEL).seal(keys, keyDeliveryBytes(keys))
  }

  openKeys(body: Uint8Array): KeyDelivery | undefined {
    return this.sealingKey(EPOCH_LABEL).open(KeyDelivery, body)
  }

  sealGroupKey(group: Group, key: Uint8Array): Uint8Array {
    return this.sealingKey(GROUP_LABELS[group]).seal(key, SEALED_KEY_BYTES)
  }

  openGroupKey(group: Group, body: Uint8Array): Uint8Array | undefined {
    return this.sealingKey(GROUP_LABELS[group]).open(bytes(32), body)
  }

  sealNote(note: PersonalNote): Uint8Array {
    return this.sealingKey('personal note key').sealInBlocks(note, NOTE_PADDING_BYTES)
  }

  openNote(body: Uint8Array): PersonalNote | undefined {
    return this.sealingKey('personal note key').open(PersonalNote, body)
  }

  /** A one-time pad for that snapshot, whose signature protects what it hides. */
  padFor(counter: number): Uint8Array {
    return deriveKey(this.#pairKey, 'snapshot pad', counter)
  }

  /** A key that only these two share. Each purpose needs a label of its own. */
  sealingKey(label: string): SealingKey {
    return new SealingKey(this.#pairKey, label)
  }
}
