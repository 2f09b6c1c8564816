// The handshake by which someone joins. The leader sends a nonce. The guest answers with a knock, which is
// signed by the guest and sealed under the invite secret. The leader answers with a welcome, which it signs
// and seals to the knock's one-time HPKE key.
import {
  type Invite,
  Knock,
  KNOCK_BYTES,
  type OfType,
  packPadded,
  type ServerMessage,
  type Signer,
  transcript,
  unpackPadded,
  verify,
  Welcome,
  WELCOME_BYTES,
} from '@sotto/protocol'
import { digestOf } from '../crypto/digest.ts'
import { createHpkeKeys, HPKE_TAG_BYTES, openWith, sealTo } from '../crypto/hpke.ts'
import { SealingKey } from '../crypto/sealing-key.ts'

type InviteKeys = Pick<Invite, 'meeting' | 'secret'>
export type WelcomeMessage = Omit<OfType<ServerMessage, 'welcome'>, 'type'>

/** Signatures cover all of this, so a server can neither replay a knock or welcome, nor swap in its own HPKE key. */
export interface KnockContext {
  meeting: Uint8Array
  nonce: Uint8Array
  signingKey: Uint8Array
  hpkeKey: Uint8Array
}

export type VerifiedKnock = Knock & KnockContext

export interface OwnKnock extends KnockContext {
  body: Uint8Array
  hash: Uint8Array
  hpkeKeys: CryptoKeyPair
}

const knockKey = ({ meeting, secret }: InviteKeys, nonce: Uint8Array): SealingKey =>
  new SealingKey(secret, 'knock key', meeting, nonce)

const transcriptOf = (
  label: string,
  { meeting, nonce, signingKey, hpkeKey }: KnockContext,
  ...rest: unknown[]
): Uint8Array => transcript(label, meeting, nonce, signingKey, hpkeKey, ...rest)

/** Names a knock in a dismissal or a handover request, even one that the leader cannot decrypt. */
export const hashOfKnock = (body: Uint8Array): Uint8Array => digestOf('knock hash', body)

type Claims = Omit<Knock, 'signingKey' | 'hpkeKey' | 'signature'>

function signedPart(context: KnockContext, claims: Claims): Uint8Array {
  const { name, bot, messageKey, pass, charter, membership, offer } = claims
  return transcriptOf('knock', context, { name, bot, messageKey, pass, charter, membership, offer })
}

export async function createKnock(
  invite: InviteKeys,
  nonce: Uint8Array,
  signer: Signer,
  claims: Claims,
): Promise<OwnKnock> {
  const { hpkeKey, hpkeKeys } = await createHpkeKeys()
  const context = { meeting: invite.meeting, nonce, signingKey: signer.publicKey, hpkeKey }
  const signature = signer.sign(signedPart(context, claims))
  const knock: Knock = { ...claims, signingKey: signer.publicKey, hpkeKey, signature }
  const body = knockKey(invite, nonce).seal(knock, KNOCK_BYTES)
  return { ...context, hpkeKeys, body, hash: hashOfKnock(body) }
}

export function openKnock(
  invite: InviteKeys,
  nonce: Uint8Array,
  body: Uint8Array,
): VerifiedKnock | undefined {
  const opened = knockKey(invite, nonce).open(Knock, body)
  if (!opened) return undefined
  const knock = { ...opened, meeting: invite.meeting, nonce }
  return verify(knock.signature, signedPart(knock, knock), knock.signingKey) ? knock : undefined
}

export async function createWelcome(
  knock: KnockContext,
  welcome: Welcome,
  leader: Signer,
): Promise<WelcomeMessage | undefined> {
  const plain = packPadded(welcome, WELCOME_BYTES - HPKE_TAG_BYTES)
  const sealed = await sealTo(knock.hpkeKey, transcriptOf('welcome key', knock), plain)
  if (!sealed) return undefined
  const signature = leader.sign(transcriptOf('welcome', knock, sealed.encapsulation, sealed.body))
  return { leaderKey: leader.publicKey, ...sealed, signature }
}

/** The caller must still check that the signer may lead. */
export async function openWelcome(knock: OwnKnock, message: WelcomeMessage): Promise<Welcome | undefined> {
  const { leaderKey, encapsulation, body, signature } = message
  if (!verify(signature, transcriptOf('welcome', knock, encapsulation, body), leaderKey)) return undefined
  const plain = await openWith(knock.hpkeKeys, transcriptOf('welcome key', knock), message)
  return plain && unpackPadded(Welcome, plain)
}
