import assert from 'node:assert/strict'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { DEFAULT_SERVER_LIMITS, encodeMessage } from '@sotto/protocol'
import { Hub, type ServerStats } from '@sotto/sfu-mixer/core'
import { loadFeatures } from '@sotto/sfu-mixer/testing'
import type { Random } from '../../random.ts'
import type { Harness, Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'
import { mutateMessage } from '../mutate-value.ts'
import { DATE } from '../samples.ts'
import { StubClient } from '../stub-client.ts'
import { TrafficGenerator, type Transmission } from '../traffic-generator.ts'

const createEvaluator = await loadEvaluators()
const features = await loadFeatures()

const SEQUENCES_PER_MEETING = 500
const MASK_BYTES = 2 ** 17
/** Low enough that the fuzzer reaches them. */
const LIMITS = {
  ...DEFAULT_SERVER_LIMITS,
  people: 4,
  waiting: 3,
  messagesPerSecond: 25,
  maskBytes: 10 * MASK_BYTES,
}
/** Long enough for the hub to forget ended meetings, which would otherwise look like a memory leak. */
const BETWEEN_MEETINGS_MS = 5 * 60_000

interface Input {
  peer: StubClient
  channel: 'socket' | 'media'
  bytes: Uint8Array
}

/** Fuzzes the server's whole core. One hub takes every input, so that any memory leak adds up. */
export class HubHarness implements Harness<Input> {
  readonly hub = new Hub({ createEvaluator, features, limits: LIMITS, date: () => DATE + this.#now })
  readonly #random: Random
  readonly #peers: StubClient[] = []
  #transmissions: Iterator<Transmission, void> = [].values()
  #now = 0

  constructor(random: Random) {
    this.#random = random
  }

  next(): Input {
    const random = this.#random
    const { peer, ...sent } = this.#nextTransmission()
    if ('frame' in sent)
      return { peer, channel: 'media', bytes: random.oneIn(2) ? mutateBytes(sent.frame, random) : sent.frame }
    // Mask pieces are mutated seldom, because one bad piece fails a whole update.
    const mutated = random.oneIn(sent.message.type === 'mask-piece' ? 40 : 4)
    const bytes = mutated ? mutateMessage(sent.message, random) : encodeMessage(sent.message)
    return { peer, channel: 'socket', bytes }
  }

  feed({ peer, channel, bytes }: Input): boolean {
    this.#passTime()
    const before = refusalsIn(this.hub.stats)
    if (channel === 'socket') peer.connection.receive(bytes, this.#now)
    else peer.connection.receiveFrame(bytes, this.#now)
    return !peer.closed && refusalsIn(this.hub.stats) === before
  }

  #passTime(): void {
    const random = this.#random
    if (random.oneIn(500)) random.pick(this.#peers).connection.close()
    if (random.oneIn(2000)) this.hub.loseMedia()
    this.#now += random.oneIn(2000) ? random.below(20_000) : random.below(6)
    this.hub.advance(this.#now)
  }

  #nextTransmission(): Transmission {
    const { done, value } = this.#transmissions.next()
    if (!done) return value
    for (const peer of this.#peers.splice(0)) peer.connection.close()
    assert.equal(this.hub.meetingCount, 0, 'A meeting goes with its last seat')
    this.#now += BETWEEN_MEETINGS_MS
    this.#transmissions = new TrafficGenerator(this.#random, () => this.#connect()).play(
      SEQUENCES_PER_MEETING,
    )
    return this.#nextTransmission()
  }

  #connect(): StubClient {
    const peer = new StubClient(this.hub, `192.0.2.${this.#random.below(256)}`, this.#now)
    this.#peers.push(peer)
    return peer
  }
}

function refusalsIn({ framesDropped, messagesDropped, masksRefused }: ServerStats): number {
  return [framesDropped, messagesDropped, masksRefused]
    .flatMap((counts) => Object.values(counts))
    .reduce((sum, count) => sum + count, 0)
}

export const HUB_TARGET: Target = { name: 'Hub', open: (random) => new HubHarness(random) }
