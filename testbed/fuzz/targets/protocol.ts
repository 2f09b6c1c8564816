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
  LIMITS,
  ROSTER_ENTRY_BYTES,
  ServerMessage,
  Snapshot,
  Status,
  unpackPadded,
  unpackRoster,
  viewOf,
  Welcome,
} from '@sotto/protocol'
import { hasHonestLengths } from '@sotto/protocol/testing'
import type { Random } from '../../random.ts'
import { harness, stateless, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'
import { mutateMessage, mutatePacked } from '../mutate-value.ts'
import { CLIENT_MESSAGES, SERVER_MESSAGES } from '../sample-messages.ts'
import * as sample from '../samples.ts'

type Schema = Parameters<typeof decodeMessage>[0]

const messages = (name: string, schema: Schema, samples: readonly object[]): Target =>
  stateless({
    name: `decodeMessage ${name}`,
    next(random) {
      const message = mutateMessage(random.pick(samples), random)
      return random.oneIn(16) ? mutateBytes(message, random) : message
    },
    feed: (message) => typeof decodeMessage(schema, message) !== 'string',
  })

export const sealedBodyTarget = (name: string, schema: Schema, samples: readonly object[]): Target =>
  stateless({
    name: `unpackPadded ${name}`,
    next(random) {
      const packed = mutatePacked(random.pick(samples), random)
      const padded = new Uint8Array(4 + packed.length + random.below(8))
      viewOf(padded).setUint32(0, packed.length)
      padded.set(packed, 4)
      return random.oneIn(16) ? mutateBytes(padded, random) : padded
    },
    feed: (padded) => unpackPadded(schema, padded) !== undefined,
  })

/** A frame is sent in shards over several lanes, or in parts if it is too large for one packet. */
const fecTarget = (
  name: string,
  lanes: number,
  frameBytes: (random: Random) => number,
  oneIn = 1,
): Target => ({
  name,
  oneIn,
  open(random) {
    const [encoder, decoder] = [new FecEncoder(), new FecDecoder()]
    const packets: Uint8Array[] = []
    const senders = Array.from({ length: lanes }, () => (packet: Uint8Array) => packets.push(packet))
    return harness({
      next() {
        if (packets.length === 0) encoder.send(new Uint8Array(frameBytes(random)), senders)
        return random.oneIn(3) ? mutateBytes(packets.shift()!, random) : packets.shift()!
      },
      feed(packet) {
        const frame = decoder.receive(packet)
        assert.ok(frame === packet || (frame?.length ?? 0) <= LIMITS.splitFrameBytes)
        return frame !== packet
      },
    })
  },
})

const EVERY_MESSAGE = [...CLIENT_MESSAGES, ...SERVER_MESSAGES]
const FRAME_BODY_BYTES = 32
const FRAME = encodeFrame({
  epoch: 1,
  tick: 2,
  sequence: 3,
  arrivalMarginMs: -4,
  body: sample.filled(FRAME_BODY_BYTES),
})

export const PROTOCOL_TARGETS: Target[] = [
  messages('ClientMessage', ClientMessage, CLIENT_MESSAGES),
  messages('ServerMessage', ServerMessage, SERVER_MESSAGES),
  stateless({
    name: 'holdsWhatItAnnounces',
    next: (random) => mutatePacked(random.pick(EVERY_MESSAGE), random),
    feed: hasHonestLengths,
  }),
  sealedBodyTarget('Knock', Knock, [sample.KNOCK]),
  sealedBodyTarget('Welcome', Welcome, [sample.WELCOME]),
  sealedBodyTarget('Handover', Handover, [sample.HANDOVER]),
  sealedBodyTarget('KeyDelivery', KeyDelivery, [sample.KEY_DELIVERY]),
  sealedBodyTarget('ChatBody', ChatBody, [sample.CHAT_BODY]),
  sealedBodyTarget('EntryRules', EntryRules, [sample.ENTRY_RULES]),
  sealedBodyTarget('Status', Status, [sample.STATUS]),
  sealedBodyTarget('Snapshot', Snapshot, sample.SNAPSHOTS),
  sealedBodyTarget('LedgerPage', LeaderStatePage, [sample.STATE_PAGE]),
  sealedBodyTarget('Charter', Charter, [sample.CHARTER]),
  stateless({
    name: 'decodeFrame',
    next: (random) => mutateBytes(FRAME, random),
    feed: (frame) => typeof decodeFrame(frame, FRAME_BODY_BYTES) !== 'string',
  }),
  fecTarget('Gatherer', 2, (random) => random.size(13)),
  fecTarget('Gatherer, with parts', 1, (random) => LIMITS.frameBytes + 1 + random.size(17), 4),
  stateless({
    name: 'unpackRows',
    acceptsAll: true,
    next: (random) => mutateBytes(sample.ROSTER, random),
    feed(packed) {
      assert.equal(unpackRoster(packed).length, Math.floor(packed.length / ROSTER_ENTRY_BYTES))
      return true
    },
  }),
]
