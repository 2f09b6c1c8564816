// The handshake: the leader greets with a nonce, the guest knocks, and the leader welcomes.
import {
  type Invite,
  Knock,
  KNOCK_BYTES,
  type OfType,
  packPadded,
  PROTOCOL_REVISION,
  type ServerMessage,
  transcript,
  unpackPadded,
  Welcome,
  WELCOME_BYTES,
} from '@sotto/protocol'
import { SealingKey, type Signer, verify } from './crypto.ts'
import { createHpkeKeys, HPKE_TAG_BYTES, openWith, sealTo } from './hpke.ts'

type Secrets = Pick<Invite, 'meeting' | 'secret'>
export type WelcomeMessage = Omit<OfType<ServerMessage, 'welcome'>, 'type'>

/** What both sides know of one knock. A welcome is good for that knock alone. */
export interface Handshake {
  meeting: Uint8Array
  nonce: Uint8Array
  signingKey: Uint8Array
  hpkeKey: Uint8Array
}

export interface OwnKnock extends Handshake {
  body: Uint8Array
  hpkeKeys: CryptoKeyPair
}

const knockKey = ({ meeting, secret }: Secrets, nonce: Uint8Array): SealingKey =>
  new SealingKey(secret, 'knock key', meeting, nonce)

const bound = (
  label: string,
  { meeting, nonce, signingKey, hpkeKey }: Handshake,
  ...rest: unknown[]
): Uint8Array => transcript(label, meeting, nonce, signingKey, hpkeKey, ...rest)

export async function createKnock(
  invite: Secrets,
  nonce: Uint8Array,
  signer: Signer,
  { name, bot }: Pick<Knock, 'name' | 'bot'>,
): Promise<OwnKnock> {
  const { hpkeKey, hpkeKeys } = await createHpkeKeys()
  const handshake = { meeting: invite.meeting, nonce, signingKey: signer.publicKey, hpkeKey }
  const signature = signer.sign(bound('knock', handshake, name, bot))
  const knock: Knock = {
    name,
    bot,
    signingKey: signer.publicKey,
    hpkeKey,
    signature,
    revision: PROTOCOL_REVISION,
  }
  return { ...handshake, hpkeKeys, body: knockKey(invite, nonce).seal(knock, KNOCK_BYTES) }
}

export function openKnock(
  invite: Secrets,
  nonce: Uint8Array,
  body: Uint8Array,
): (Knock & Handshake) | undefined {
  const opened = knockKey(invite, nonce).open(Knock, body)
  if (!opened) return undefined
  const knock = { ...opened, meeting: invite.meeting, nonce }
  return verify(knock.signature, bound('knock', knock, knock.name, knock.bot), knock.signingKey)
    ? knock
    : undefined
}

/** Gives nothing if the knock's HPKE key is not a key. */
export async function createWelcome(
  knock: Handshake,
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
