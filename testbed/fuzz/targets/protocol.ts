import assert from 'node:assert/strict'
import {
  Charter,
  ChatBody,
  ClientMessage,
  decodeFrame,
  decodeMessage,
  encodeFrame,
  EntryRules,
  FecDecoder,
  FecEncoder,
  Handover,
  KeyDelivery,
  Knock,
  LeaderStatePage,
  ROSTER_ENTRY_BYTES,
  ServerMessage,
  Snapshot,
  Status,
  unpackPadded,
  unpackRoster,
  Welcome,
} from '@sotto/protocol'
import { hasHonestLengths } from '@sotto/protocol/testing'
import { asMessage, asPadded } from '../envelopes.ts'
import { harness, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'
import { mutatePacked } from '../mutate-value.ts'
import { CLIENT_MESSAGES, SERVER_MESSAGES } from '../sample-messages.ts'
import {
  CHARTER,
  CHAT_BODY,
  DOOR_STATE,
  filled,
  HANDOVER,
  KEY_DELIVERY,
  KNOCK,
  LEDGER_PAGE,
  ROWS,
  SNAPSHOTS,
  STATUS,
  WELCOME,
} from '../samples.ts'

type Schema = Parameters<typeof decodeMessage>[0]

const messages = (name: string, schema: Schema, samples: readonly object[]): Target => ({
  name: `decodeMessage ${name}`,
  open: (random) =>
    harness({
      next() {
        const message = asMessage(mutatePacked(random.pick(samples), random))
        return random.oneIn(16) ? mutateBytes(message, random) : message
      },
      feed: (message) => typeof decodeMessage(schema, message) !== 'string',
    }),
})

export const sealedBodyTarget = (name: string, schema: Schema, samples: readonly object[]): Target => ({
  name: `unpackPadded ${name}`,
  open: (random) =>
    harness({
      next() {
        const padded = asPadded(mutatePacked(random.pick(samples), random), random.below(8))
        return random.oneIn(16) ? mutateBytes(padded, random) : padded
      },
      feed: (padded) => unpackPadded(schema, padded) !== undefined,
    }),
})

const EVERY_MESSAGE = [...CLIENT_MESSAGES, ...SERVER_MESSAGES]
const FRAME_BODY_BYTES = 32
const FRAME = encodeFrame({
  epoch: 1,
  tick: 2,
  sequence: 3,
  arrivalMarginMs: -4,
  body: filled(FRAME_BODY_BYTES),
})

export const PROTOCOL_TARGETS: Target[] = [
  messages('ClientMessage', ClientMessage, CLIENT_MESSAGES),
  messages('ServerMessage', ServerMessage, SERVER_MESSAGES),
  {
    name: 'hasHonestLengths',
    open: (random) =>
      harness({
        next: () => mutatePacked(random.pick(EVERY_MESSAGE), random),
        feed: hasHonestLengths,
      }),
  },
  sealedBodyTarget('Knock', Knock, [KNOCK]),
  sealedBodyTarget('Welcome', Welcome, [WELCOME]),
  sealedBodyTarget('Handover', Handover, [HANDOVER]),
  sealedBodyTarget('KeyDelivery', KeyDelivery, [KEY_DELIVERY]),
  sealedBodyTarget('ChatBody', ChatBody, [CHAT_BODY]),
  sealedBodyTarget('EntryRules', EntryRules, [DOOR_STATE]),
  sealedBodyTarget('Status', Status, [STATUS]),
  sealedBodyTarget('Snapshot', Snapshot, SNAPSHOTS),
  sealedBodyTarget('LeaderStatePage', LeaderStatePage, [LEDGER_PAGE]),
  sealedBodyTarget('Charter', Charter, [CHARTER]),
  {
    name: 'decodeFrame',
    open: (random) =>
      harness({
        next: () => mutateBytes(FRAME, random),
        feed: (frame) => typeof decodeFrame(frame, FRAME_BODY_BYTES) !== 'string',
      }),
  },
  {
    name: 'FecDecoder',
    open(random) {
      const [encoder, decoder] = [new FecEncoder(), new FecDecoder()]
      const shards: Uint8Array[] = []
      const lane = (shard: Uint8Array): number => shards.push(shard)
      return harness({
        next() {
          if (shards.length === 0) encoder.send(new Uint8Array(random.size(13)), [lane, lane])
          return random.oneIn(3) ? mutateBytes(shards.shift()!, random) : shards.shift()!
        },
        feed: (shard) => decoder.receive(shard) !== shard,
      })
    },
  },
  {
    name: 'unpackRoster',
    acceptsAll: true,
    open: (random) =>
      harness({
        next: () => mutateBytes(ROWS, random),
        feed(packed) {
          assert.equal(unpackRoster(packed).length, Math.floor(packed.length / ROSTER_ENTRY_BYTES))
          return true
        },
      }),
  },
]
