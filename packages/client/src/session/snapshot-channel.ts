import {
  bytes,
  type KeyDelivery,
  LIMITS,
  pack,
  type Settings,
  Signature,
  type SignedSnapshot,
  type Signer,
  Snapshot,
  snapshotBytes,
  transcript,
  unpack,
  verify,
} from '@sotto/protocol'
import { z } from 'zod'
import { digestOf, digitsOf } from '../crypto/digest.ts'
import { SealingKey } from '../crypto/sealing-key.ts'

const Signed = z.object({ content: bytes(1, LIMITS.messageBytes), signature: Signature })

export interface SessionContext {
  meeting: Uint8Array
  settings: Settings
  session: Uint8Array
  leaderKey: Uint8Array
}

/** What a snapshot's signature covers, beside its content. */
type Origin = Omit<SignedSnapshot, 'content' | 'signature'>
type Meeting = Pick<SessionContext, 'meeting' | 'settings'>

const contextOf = ({ meeting, settings }: Meeting, { session, epoch, generation }: Origin): unknown[] => [
  meeting,
  settings,
  session,
  epoch,
  generation,
]

/** Checks the signature. The caller must still check that the signer may lead. */
export function readSignedSnapshot(meeting: Meeting, signed: SignedSnapshot): Snapshot | undefined {
  const { content, signature, leaderKey } = signed
  const genuine = verify(signature, transcript('snapshot', ...contextOf(meeting, signed), content), leaderKey)
  return genuine ? unpack(Snapshot, content) : undefined
}

/**
 * Seals and opens one generation's snapshots. Every member holds the sealing key and could forge one, so the
 * leader also signs them. The sealing key depends on the audio key, so a snapshot that opens confirms the
 * audio key without any frame being decrypted.
 */
export class SnapshotChannel {
  /** For people to compare. It depends on secrets, so a server cannot search for two meetings that match. */
  readonly securityCode: string
  readonly #key: SealingKey
  readonly #meeting: Meeting
  readonly #origin: Origin

  constructor(
    context: SessionContext,
    { epoch, generation, seed, secret, audioKey }: Omit<KeyDelivery, 'chat'>,
  ) {
    const { session, leaderKey } = context
    this.#key = new SealingKey(secret, 'snapshot key', audioKey)
    this.#meeting = context
    this.#origin = { leaderKey, session, epoch, generation }
    const digest = digestOf(
      'security code',
      ...contextOf(context, this.#origin),
      leaderKey,
      secret,
      seed,
      audioKey,
    )
    this.securityCode = digitsOf(digest)
  }

  seal(snapshot: Snapshot, people: number, leader: Signer): Uint8Array {
    const content = pack(snapshot)
    const signature = leader.sign(transcript('snapshot', ...contextOf(this.#meeting, this.#origin), content))
    return this.#key.seal({ content, signature }, snapshotBytes(people))
  }

  open(body: Uint8Array): { snapshot: Snapshot; signed: SignedSnapshot } | undefined {
    const opened = this.#key.open(Signed, body)
    const signed = opened && { ...this.#origin, ...opened }
    const snapshot = signed && readSignedSnapshot(this.#meeting, signed)
    return snapshot && { snapshot, signed }
  }
}
