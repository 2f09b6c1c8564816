// The handshake: the leader greets with a nonce, the guest knocks, and the leader welcomes.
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
import { SealingKey } from '../crypto/sealing-key.ts'
import { createHpkeKeys, HPKE_TAG_BYTES, openWith, sealTo } from '../crypto/hpke.ts'

type Secrets = Pick<Invite, 'meeting' | 'secret'>
export type WelcomeMessage = Omit<OfType<ServerMessage, 'welcome'>, 'type'>

/** What both sides know of one knock. A welcome is good for that knock alone. */
export interface KnockContext {
  meeting: Uint8Array
  nonce: Uint8Array
  signingKey: Uint8Array
  hpkeKey: Uint8Array
}

export interface OwnKnock extends KnockContext {
  body: Uint8Array
  hash: Uint8Array
  hpkeKeys: CryptoKeyPair
}

const knockKey = ({ meeting, secret }: Secrets, nonce: Uint8Array): SealingKey =>
  new SealingKey(secret, 'knock key', meeting, nonce)

const bound = (
  label: string,
  { meeting, nonce, signingKey, hpkeKey }: KnockContext,
  ...rest: unknown[]
): Uint8Array => transcript(label, meeting, nonce, signingKey, hpkeKey, ...rest)

/** What a leader's dismissal, or its call for a handover, names a knock by. It needs no key, so it fits a wrong link's too. */
export const hashOfKnock = (body: Uint8Array): Uint8Array => digestOf('knock hash', body)

type Claims = Omit<Knock, 'signingKey' | 'hpkeKey' | 'signature'>

const signedPart = (handshake: KnockContext, { name, bot, charter, membership, offer }: Claims): Uint8Array =>
  bound('knock', handshake, { name, bot, charter, membership, offer })

export async function createKnock(
  invite: Secrets,
  nonce: Uint8Array,
  signer: Signer,
  claims: Claims,
): Promise<OwnKnock> {
  const { hpkeKey, hpkeKeys } = await createHpkeKeys()
  const handshake = { meeting: invite.meeting, nonce, signingKey: signer.publicKey, hpkeKey }
  const signature = signer.sign(signedPart(handshake, claims))
  const knock: Knock = { ...claims, signingKey: signer.publicKey, hpkeKey, signature }
  const body = knockKey(invite, nonce).seal(knock, KNOCK_BYTES)
  return { ...handshake, hpkeKeys, body, hash: hashOfKnock(body) }
}

export function openKnock(
  invite: Secrets,
  nonce: Uint8Array,
  body: Uint8Array,
): (Knock & KnockContext) | undefined {
  const opened = knockKey(invite, nonce).open(Knock, body)
  if (!opened) return undefined
  const knock = { ...opened, meeting: invite.meeting, nonce }
  return verify(knock.signature, signedPart(knock, knock), knock.signingKey) ? knock : undefined
}

/** Gives nothing if the knock's HPKE key is not a key. */
export async function createWelcome(
  knock: KnockContext,
  welcome: Welcome,
  leader: Signer,
): Promise<WelcomeMessage | undefined> {
  const plain = packPadded(welcome, WELCOME_BYTES - HPKE_TAG_BYTES)
  const sealed = await sealTo(knock.hpkeKey, bound('welcome key', knock), plain)
  if (!sealed) return undefined
  const signature = leader.sign(bound('welcome', knock, sealed.encapsulation, sealed.body))
  return { leaderKey: leader.publicKey, ...sealed, signature }
}

/** Whether its signer may lead is for the caller to check, with the credentials that it holds. */
export async function openWelcome(knock: OwnKnock, message: WelcomeMessage): Promise<Welcome | undefined> {
  const { leaderKey, encapsulation, body, signature } = message
  if (!verify(signature, bound('welcome', knock, encapsulation, body), leaderKey)) return undefined
  const plain = await openWith(knock.hpkeKeys, bound('welcome key', knock), message)
  return plain && unpackPadded(Welcome, plain)
}
