// Every WebSocket message. docs/wire-format.md says how to name one, and where to add it.
import { concatBytes } from '@noble/hashes/utils.js'
import { z } from 'zod'
import { FILE_MESSAGES } from './files/messages.ts'
import { LINE_MESSAGES } from './lines/messages.ts'
import { MASK_MESSAGES } from './masks/messages.ts'
import { POLL_MESSAGES } from './polls/messages.ts'
import { RECORD_MESSAGES } from './server-record.ts'
import { SESSION_MESSAGES } from './session/messages.ts'
import { type DecodeFailure, pack, PROTOCOL_VERSION, unpack } from './wire/encoding.ts'
import { LIMITS } from './wire/limits.ts'
import { CONNECTION_MESSAGES } from './wire/messages.ts'

const GROUPS = [
  CONNECTION_MESSAGES,
  SESSION_MESSAGES,
  MASK_MESSAGES,
  RECORD_MESSAGES,
  LINE_MESSAGES,
  POLL_MESSAGES,
  FILE_MESSAGES,
] as const

type Sender = 'beforeSeat' | 'fromMember' | 'fromLeader' | 'fromServer'
type SchemaFrom<S extends Sender> = S extends Sender
  ? Extract<(typeof GROUPS)[number], Record<S, readonly unknown[]>>[S][number]
  : never

function schemasFrom<S extends Sender>(...senders: S[]): [SchemaFrom<S>, ...SchemaFrom<S>[]] {
  const groups: readonly Partial<Record<Sender, readonly unknown[]>>[] = GROUPS
  return senders.flatMap((sender) => groups.flatMap((group) => group[sender] ?? [])) as never
}

const CLIENT_SCHEMAS = schemasFrom('beforeSeat', 'fromMember', 'fromLeader')
export const ClientMessage = z.discriminatedUnion('type', CLIENT_SCHEMAS)
export type ClientMessage = z.infer<typeof ClientMessage>
export const ServerMessage = z.discriminatedUnion('type', schemasFrom('fromServer'))
export type ServerMessage = z.infer<typeof ServerMessage>

export type EntryMessage = z.infer<SchemaFrom<'beforeSeat'>>
export type LeaderMessage = z.infer<SchemaFrom<'fromLeader'>>

const ENTRY_TYPES = new Set<string>(schemasFrom('beforeSeat').map(({ shape }) => shape.type.value))
const LEADER_TYPES = new Set<string>(schemasFrom('fromLeader').map(({ shape }) => shape.type.value))

export function isEntryMessage(message: ClientMessage): message is EntryMessage {
  return ENTRY_TYPES.has(message.type)
}

export function isLeaderMessage(message: ClientMessage): message is LeaderMessage {
  return LEADER_TYPES.has(message.type)
}

export type OfType<Union extends { type: string }, T extends Union['type']> = Extract<Union, { type: T }>

export function encodeMessage(message: ClientMessage | ServerMessage): Uint8Array<ArrayBuffer> {
  return concatBytes(Uint8Array.of(PROTOCOL_VERSION), pack(message))
}

export function decodeMessage<T extends object>(
  schema: z.ZodType<T>,
  encoded: Uint8Array,
): T | DecodeFailure {
  if (encoded.length < 2 || encoded.length > LIMITS.messageBytes) return 'size'
  if (encoded[0] !== PROTOCOL_VERSION) return 'version'
  return unpack(schema, encoded.subarray(1)) ?? 'malformed'
}
