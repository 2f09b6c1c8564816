import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes } from '@noble/hashes/utils.js'
import { base32nopad } from '@scure/base'
import { z } from 'zod'
import { orUndefined, pack, unpack } from '../wire/encoding.ts'
import { phrase, t } from '../wire/language.ts'
import { LIMITS } from '../wire/limits.ts'
import { DisplayName } from '../wire/text.ts'
import { CalendarDate, Pass, Title } from './documents.ts'
import { MEETING_ID_BYTES } from './identity.ts'
import { findJoinLinks, unwrapText } from './pasted-links.ts'

export const INVITE_SECRET_BYTES = 20
/** A link of version 2 has a title, a time or a pass after its token. A link with none is of version 1. */
const VERSIONS = { bare: 1, extended: 2 }
const CHECKSUM_BYTES = 3
/** A token is the version, the meeting's id, the secret and the checksum. */
const SECRET_AT = 1 + MEETING_ID_BYTES
const TOKEN_LENGTH = ((SECRET_AT + INVITE_SECRET_BYTES + CHECKSUM_BYTES) * 8) / 5

/** Base32 turns each group of five bytes into eight characters. */
const GROUP = { bytes: 5, length: 8 }
const LENGTH_BYTES = 2

const Extension = z.tuple([
  Title.nullable(),
  CalendarDate.nullable(),
  DisplayName.nullable(),
  Pass.nullable(),
])

export interface Invite {
  /** Where the app is served, with a slash at the end. */
  appUrl: string
  meeting: Uint8Array
  secret: Uint8Array
  /** As they were when the link was made. Whoever passes a link on could change them. */
  title?: string
  startsAt?: number
  /** A personal link has a name from the roll, and the pass that shows it to the host. */
  name?: string
  pass?: string
}

const PROBLEMS = {
  'not-a-link': phrase('This is not an invite link. A link starts with https:// and has /join# in it.'),
  incomplete: phrase(
    'This link is incomplete. Part of it was lost on the way: copy the whole link and try again.',
  ),
  mistyped: phrase(
    'This link is wrong: some of its characters were changed. Copy it again from the invitation.',
  ),
  exposed: phrase(
    'This link is exposed: something rewrote it, so that its secret was sent to the server. Ask the host for a new link.',
  ),
  newer: phrase('This link was made by a newer version of Sotto.'),
  'too-long': phrase(
    'This is too long to be an invite link, which has at most {most} characters. Copy the link alone.',
  ),
} as const
type Problem = keyof typeof PROBLEMS

/** Thrown for text that holds no usable invite link. Its message is written for a person to read. */
export class InviteError extends Error {
  readonly problem: Problem

  constructor(problem: Problem) {
    super(t(PROBLEMS[problem], { most: LIMITS.linkLength }))
    this.name = 'InviteError'
    this.problem = problem
  }
}

const checksum = (body: Uint8Array): Uint8Array => sha256(body).subarray(0, CHECKSUM_BYTES)

/** The token is in the fragment, which browsers never send to a server. It has only letters and digits. */
export function formatInvite({ appUrl, meeting, secret, title, startsAt, name, pass }: Invite): string {
  const extension = [title, startsAt, name, pass].map((value) => value ?? null)
  const isBare = extension.every((value) => value === null)
  const body = concatBytes(Uint8Array.of(isBare ? VERSIONS.bare : VERSIONS.extended), meeting, secret)
  const rest = isBare ? [] : [withLengthAndChecksum(pack(extension))]
  const token = base32nopad.encode(concatBytes(body, checksum(body), ...rest)).toLowerCase()
  return `${new URL('join', appUrl).href}#${token}`
}

const groupsFor = (bytes: number): number => Math.ceil((LENGTH_BYTES + bytes + CHECKSUM_BYTES) / GROUP.bytes)

function withLengthAndChecksum(packed: Uint8Array): Uint8Array {
  const body = new Uint8Array(groupsFor(packed.length) * GROUP.bytes - CHECKSUM_BYTES)
  body.set([packed.length >> 8, packed.length, ...packed])
  return concatBytes(body, checksum(body))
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
    const found = readFragment(fragment)
    if (typeof found !== 'string') return { appUrl, ...found }
    problem = found
  }
  throw new InviteError(problem)
}

function readFragment(fragment: string): Omit<Invite, 'appUrl'> | Problem {
  const text = /^[a-z0-9]*/i.exec(fragment.replace(GAPS, ''))![0]
  const read = (from: number, length: number): Uint8Array | Problem => {
    if (text.length < from + length) return 'incomplete'
    // If it had gaps, its end is probably the words that follow a link that was cut short.
    const problem = fragment.startsWith(text.slice(0, from + length)) ? 'mistyped' : 'incomplete'
    return bodyOf(text.slice(from, from + length)) ?? problem
  }
  const body = read(0, TOKEN_LENGTH)
  if (typeof body === 'string') return body
  const keys = { meeting: body.slice(1, SECRET_AT), secret: body.slice(SECRET_AT) }
  if (body[0] !== VERSIONS.extended) return body[0] === VERSIONS.bare ? keys : 'newer'

  const [high = 0, low = 0] = decode(text.slice(TOKEN_LENGTH, TOKEN_LENGTH + GROUP.length)) ?? []
  const length = (high << 8) | low
  const rest = read(TOKEN_LENGTH, groupsFor(length) * GROUP.length)
  if (typeof rest === 'string') return rest
  const extension = unpack(Extension, rest.subarray(LENGTH_BYTES, LENGTH_BYTES + length))
  if (!extension) return 'mistyped'
  const [title, startsAt, name, pass] = extension
  return {
    ...keys,
    title: title ?? undefined,
    startsAt: startsAt ?? undefined,
    name: name ?? undefined,
    pass: pass ?? undefined,
  }
}

const decode = (token: string): Uint8Array | undefined =>
  orUndefined(() => base32nopad.decode(token.toUpperCase()))

function bodyOf(token: string): Uint8Array | undefined {
  const decoded = decode(token)
  if (!decoded) return undefined
  const body = decoded.subarray(0, -CHECKSUM_BYTES)
  return checksum(body).every((byte, i) => byte === decoded[body.length + i]) ? body : undefined
}
