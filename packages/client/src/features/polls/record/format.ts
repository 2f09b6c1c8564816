// A poll's record, as docs/poll-record.md specifies it. Every later version must read this one.
import { base64 } from '@scure/base'
import {
  BOARD_LIMITS,
  bytes,
  orUndefined,
  POLL_LIMITS,
  PollNotice,
  Statement,
  t,
  UserError,
} from '@sotto/protocol'
import { z } from 'zod'
import type { BallotSet, OpenPoll, PollResult } from '../audit.ts'
import { canonicalJson, codeOf, toJson } from '../statements.ts'

const FORMAT = 'sotto-poll-record'
const VERSION = 1
/** The keys whose strings are base64. */
const BYTE_KEYS = new Set(['nonce', 'key', 'chairs', 'on', 'body', 'attachments', 'signature', 'boxes'])
/** A record nests four deep. */
const MOST_DEPTH = 8
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g

/** Like `list`, which bounds the work, but its error names the item. */
const upTo = <T>(item: z.ZodType<T>, most: number): z.ZodType<T[]> =>
  z.array(z.unknown()).max(most).pipe(z.array(item))
const { trustees, voters } = POLL_LIMITS

const PollRecord = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  code: z.string(),
  notice: PollNotice,
  /** It is compared with the result that is worked out from the rest. */
  result: z.record(z.string(), z.unknown()),
  vouches: upTo(Statement.nullable(), trustees.most),
  ballots: upTo(Statement.nullable(), voters.most),
  reports: upTo(Statement.nullable(), trustees.most),
  boxes: upTo(bytes(0, BOARD_LIMITS.attachmentBytes), trustees.most * voters.most),
  approvals: upTo(Statement, trustees.most),
  turnout: upTo(Statement, trustees.most),
  totals: upTo(Statement, trustees.most),
})
export type PollRecord = z.infer<typeof PollRecord>

type Count = OpenPoll &
  Pick<PollRecord, 'boxes' | 'approvals' | 'turnout' | 'totals'> & { set: BallotSet; result: PollResult }

const byIndex = (statements: Statement[]): Statement[] => statements.toSorted((a, b) => a.index - b.index)

export function writeRecord({
  terms,
  vouches,
  set,
  boxes,
  approvals,
  turnout,
  totals,
  result,
}: Count): string {
  const record = {
    format: FORMAT,
    version: VERSION,
    code: codeOf(terms.stage),
    notice: terms.notice,
    result,
    vouches,
    ballots: set.ballots,
    reports: set.reports,
    boxes,
    approvals: byIndex(approvals),
    turnout: byIndex(turnout),
    totals: byIndex(totals),
  }
  return `${JSON.stringify(toJson(record), null, 1)}\n`
}

function fromJson(value: unknown, key = '', depth = 0): unknown {
  if (depth > MOST_DEPTH) throw new UserError('invalid', t('It is nested more deeply than any record.'))
  if (typeof value === 'string' && BYTE_KEYS.has(key)) return orUndefined(() => base64.decode(value)) ?? value
  if (Array.isArray(value)) return value.map((item) => fromJson(item, key, depth + 1))
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, fromJson(item, name, depth + 1)]),
  )
}

const countStrings = (json: string): number => json.match(JSON_STRING)?.length ?? 0

/** Layout and the order of keys are free. Anything that a reader could see and a check would skip is refused. */
export function readRecord(text: string): PollRecord {
  const { recordBytes } = POLL_LIMITS
  if (text.length > recordBytes)
    throw new UserError('limit', t('A record has at most {size} MiB.', { size: recordBytes / 2 ** 20 }))
  const file = orUndefined(() => JSON.parse(text.trim()) as Record<string, unknown> | null)
  if (file?.format !== FORMAT) throw new UserError('invalid', whyNoRecord(file, text))
  if (typeof file.version === 'number' && file.version > VERSION)
    throw new UserError(
      'invalid',
      t('Its version is {version}. This copy of Sotto reads version {known}.', {
        version: String(file.version),
        known: String(VERSION),
      }),
    )
  const { data, error } = PollRecord.safeParse(fromJson(file))
  if (!data)
    throw new UserError(
      'invalid',
      t('Its field {field} is missing or malformed.', { field: error.issues[0]!.path.join('.') }),
    )
  const altered = Object.keys(file).find(
    (key) =>
      !Object.hasOwn(data, key) || canonicalJson(file[key]) !== canonicalJson(data[key as keyof PollRecord]),
  )
  if (altered !== undefined)
    throw new UserError(
      'invalid',
      t('Its field {field} has a key or a character that no record has.', {
        field: JSON.stringify(altered.slice(0, 40)),
      }),
    )
  if (countStrings(text) !== countStrings(JSON.stringify(file)))
    throw new UserError('invalid', t('It gives a field twice.'))
  return data
}

function whyNoRecord(file: Record<string, unknown> | null | undefined, text: string): string {
  if (file === undefined && text.includes(FORMAT))
    return t('It is not whole: part of it was changed or cut off.')
  return /"crossChecked"|"Format version"/.test(text)
    ? t('It is a summary of a result, which has no proofs. Use the file from “Save the record”.')
    : t('It is not the record of a Sotto poll.')
}
