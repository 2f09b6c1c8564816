import {
  bytes,
  type EpochKeys,
  LIMITS,
  pack,
  type Settings,
  Signature,
  Snapshot,
  snapshotBytes,
  transcript,
  unpack,
} from '@sotto/protocol'
import { z } from 'zod'
import { digestOf, digitsOf, SealingKey, type Signer, verify } from './crypto.ts'

const Signed = z.object({ content: bytes(1, LIMITS.messageBytes), signature: Signature })

export interface SessionContext {
  meeting: Uint8Array
  settings: Settings
  session: Uint8Array
  leaderKey: Uint8Array
}

/**
 * One epoch's snapshots. Every member can seal one, so the leader also signs it. Their key depends on the audio key,
 * so a snapshot that opens shows that this is the right one, with no frame decrypted.
 */
export class SnapshotChannel {
  /** Twenty digits. They depend on the epoch's secrets, so a server cannot search for two that match. */
  readonly securityCode: string
  readonly #key: SealingKey
  readonly #leaderKey: Uint8Array
  readonly #context: unknown[]

  constructor(
    { meeting, settings, session, leaderKey }: SessionContext,
    { epoch, seed, audioKey }: EpochKeys,
  ) {
    this.#key = new SealingKey(seed, 'snapshot key', audioKey)
    this.#leaderKey = leaderKey
    this.#context = [meeting, settings, session, epoch]
    const digest = digestOf('security code', ...this.#context, leaderKey, seed, audioKey)
    this.securityCode = digitsOf(digest)
  }

  seal(snapshot: Snapshot, people: number, leader: Signer): Uint8Array {
    const content = pack(snapshot)
    return this.#key.seal(
      { content, signature: leader.sign(this.#signedPart(content)) },
      snapshotBytes(people),
    )
  }

  open(body: Uint8Array): Snapshot | undefined {
    const signed = this.#key.open(Signed, body)
    if (!signed || !verify(signed.signature, this.#signedPart(signed.content), this.#leaderKey))
      return undefined
    return unpack(Snapshot, signed.content)
  }

  #signedPart(content: Uint8Array): Uint8Array {
    return transcript('snapshot', ...this.#context, content)
  }
}
