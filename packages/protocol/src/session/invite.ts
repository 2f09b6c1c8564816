import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes } from '@noble/hashes/utils.js'
import { base32nopad } from '@scure/base'
import { LIMITS } from '../wire/limits.ts'
import { MEETING_ID_BYTES } from './identity.ts'
import { findJoinLinks, unwrapText } from './pasted-links.ts'

export const INVITE_SECRET_BYTES = 20
const INVITE_VERSION = 1
const CHECKSUM_BYTES = 3
/** A token is the version, the meeting's id, the secret and the checksum. */
const SECRET_AT = 1 + MEETING_ID_BYTES
const TOKEN_LENGTH = ((SECRET_AT + INVITE_SECRET_BYTES + CHECKSUM_BYTES) * 8) / 5

export interface Invite {
  /** Where the app is served, with a slash at the end. */
  appUrl: string
  meeting: Uint8Array
  secret: Uint8Array
}

const PROBLEMS = {
  'not-a-link': 'This is not an invite link. A link starts with https:// and has /join# in it.',
  incomplete: 'This link is incomplete. Part of it was lost on the way: copy the whole link and try again.',
  mistyped: 'This link is wrong: some of its characters were changed. Copy it again from the invitation.',
  exposed:
    'This link is exposed: something rewrote it, so that its secret was sent to the server. Ask the host for a new link.',
  newer: 'This link was made by a newer version of Sotto.',
  'too-long': `This is too long to be an invite link, which has at most ${LIMITS.linkLength} characters. Copy the link alone.`,
} as const
type Problem = keyof typeof PROBLEMS

/** Thrown for text that holds no usable invite link. Its message is written for a person to read. */
export class InviteError extends Error {
  readonly problem: Problem

  constructor(problem: Problem) {
    super(PROBLEMS[problem])
    this.name = 'InviteError'
    this.problem = problem
  }
}

const checksum = (body: Uint8Array): Uint8Array => sha256(body).subarray(0, CHECKSUM_BYTES)

/** The token is in the fragment, which browsers never send to a server. It has only letters and digits. */
export function formatInvite({ appUrl, meeting, secret }: Invite): string {
  const body = concatBytes(Uint8Array.of(INVITE_VERSION), meeting, secret)
  const token = base32nopad.encode(concatBytes(body, checksum(body))).toLowerCase()
  return `${new URL('join', appUrl).href}#${token}`
}

/** A token after an escaped `#`: percent-encoded any number of times, or in either of Proofpoint's ways. */
const ESCAPED_TOKEN = new RegExp(`(?:%(?:25)*23|-23|\\*)(?=([a-z2-7]{${TOKEN_LENGTH}}))`, 'gi')
/** What wrapping and quoting leave inside a token, even after a text field has removed the line breaks. */
const GAPS = /[\s>=]/g

/** Finds the invite in text as mail and chat apps deliver it: wrapped, quoted, marked up or among links. */
export function parseInvite(delivered: string): Invite {
  if (delivered.length > LIMITS.linkLength) throw new InviteError('too-long')
  const text = unwrapText(delivered)
  for (const [, token] of text.replace(GAPS, '').matchAll(ESCAPED_TOKEN))
    if (bodyOf(token!)) throw new InviteError('exposed')

  let problem: Problem = /https?:\/\//i.test(text) ? 'incomplete' : 'not-a-link'
  for (const { appUrl, fragment } of findJoinLinks(text)) {
    const body = readFragment(fragment)
    if (typeof body !== 'string')
      return { appUrl, meeting: body.slice(1, SECRET_AT), secret: body.slice(SECRET_AT) }
    problem = body
  }
  throw new InviteError(problem)
}

function readFragment(fragment: string): Uint8Array | Problem {
  const token = /^[a-z0-9]*/i.exec(fragment.replace(GAPS, ''))![0].slice(0, TOKEN_LENGTH)
  if (token.length < TOKEN_LENGTH) return 'incomplete'
  const body = bodyOf(token)
  // If it had gaps, its end is probably the words that follow a link that was cut short.
  if (!body) return fragment.startsWith(token) ? 'mistyped' : 'incomplete'
  return body[0] === INVITE_VERSION ? body : 'newer'
}

function bodyOf(token: string): Uint8Array | undefined {
  if (/[0189]/.test(token)) return undefined
  const decoded = base32nopad.decode(token.toUpperCase())
  const body = decoded.subarray(0, -CHECKSUM_BYTES)
  return checksum(body).every((byte, i) => byte === decoded[body.length + i]) ? body : undefined
}
