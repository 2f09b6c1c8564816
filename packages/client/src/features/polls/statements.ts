// How a poll's posts are hashed and signed. Records depend on all of this, so it never follows the protocol's
// version.
import { ed25519 } from '@noble/curves/ed25519.js'
import { bytesToHex } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { base64 } from '@scure/base'
import { orUndefined, type PollNotice, type PollPost, type Signer, type Statement } from '@sotto/protocol'
import { digitsOf } from '../../crypto/digest.ts'
import { isShowOfHands } from './notice.ts'

/** A leader can search for two polls with the same code by the birthday attack, so it has 100 bits. */
const CODE_DIGITS = 30

export type Unsigned<Post = PollPost> = Post extends unknown ? Omit<Post, 'signature'> : never
/** By index, with a null for each that is lacking. */
export type Statements = readonly (Statement | null)[]

/** With bytes in base64. */
export function toJson(value: unknown, sortKeys = false): unknown {
  if (value instanceof Uint8Array) return base64.encode(value)
  if (Array.isArray(value)) return value.map((item) => toJson(item, sortKeys))
  if (typeof value !== 'object' || value === null) return value
  const entries = Object.entries(value).map(([key, item]) => [key, toJson(item, sortKeys)] as const)
  return Object.fromEntries(sortKeys ? entries.sort(([a], [b]) => (a < b ? -1 : 1)) : entries)
}

/** As RFC 8785 has it. */
export const canonicalJson = (value: unknown): string => JSON.stringify(toJson(value, true))

export const hashInput = (label: string, ...parts: unknown[]): Uint8Array =>
  utf8ToBytes(canonicalJson(['sotto poll 1', label, ...parts]))

const hash = (label: string, ...parts: unknown[]): Uint8Array => sha256(hashInput(label, ...parts))

export const pollIdOf = (notice: PollNotice): Uint8Array => hash('notice', notice)

const digests = new WeakMap<Unsigned, Uint8Array>()

/** What a post's author signs, and by which others cite it. */
export function digestOfPost(post: Unsigned): Uint8Array {
  const known = digests.get(post)
  if (known) return known
  const body = 'body' in post ? sha256(post.body) : undefined
  const digest = hash('statement', { ...post, body, signature: undefined })
  digests.set(post, digest)
  return digest
}

export const keyOfPost = (post: Unsigned): string => bytesToHex(digestOfPost(post))

export const digestsOf = (statements: Statements): (Uint8Array | null)[] =>
  statements.map((statement) => statement && digestOfPost(statement))

/** Each stage of a poll is the hash of the stage before it, and of the statements that were chosen for it. */
export function nextStage(
  label: 'vouches' | 'ballots' | 'reports',
  before: Uint8Array,
  statements: Statements,
): Uint8Array {
  return hash(label, before, digestsOf(statements))
}

/** For people to compare. It covers the question, the rule, the roll, the trustees and all of their keys. */
export const codeOf = (vouchesStage: Uint8Array): string => digitsOf(vouchesStage, CODE_DIGITS)

/** By which a voter finds their ballot in a record. It says nothing of the vote in a secret ballot. */
export const fingerprintOf = (ballot: Statement): string =>
  keyOfPost(ballot)
    .slice(0, 20)
    .replace(/.{5}(?!$)/g, '$& ')

export const signPost = (post: Unsigned, signer: Signer): PollPost => ({
  ...post,
  signature: signer.sign(digestOfPost(post)),
})

/**
 * Always by one library. OpenSSL and noble disagree on some signatures that a cheat can make, and a ballot
 * that only a tab accepted would stop the count.
 */
export function isSignedBy(post: PollPost, key: Uint8Array | undefined): boolean {
  return (
    orUndefined(() => ed25519.verify(post.signature, digestOfPost(post), key!, { zip215: false })) ?? false
  )
}

export function authorOf(notice: PollNotice, { type, index }: Statement): Uint8Array | undefined {
  if (type === 'ballot') return notice.roll[index]?.key
  return type === 'approval' && isShowOfHands(notice) ? notice.chairs[index] : notice.trustees[index]?.key
}
