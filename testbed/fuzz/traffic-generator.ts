import { suiteOf } from '@sotto/he-wasm'
import {
  type Charter,
  ClaimReason,
  type ClientMessage,
  DEFAULT_SETTINGS,
  encodeFrame,
  leadTranscript,
  KEYS_SEAT,
  MASK_PIECE_BYTES,
  type UploadKind,
  MaskKind,
  masksPerSeat,
  meetingIdOf,
  NO_EPOCH,
  type RoomSlots,
  signCharter,
  Signer,
  ticketTranscript,
} from '@sotto/protocol'
import type { Random } from '../random.ts'
import { CLIENT_MESSAGES, FINGERPRINT, WELCOME_BODY } from './sample-messages.ts'
import { CO_HOST, DATE, END_NOTICE, filled } from './samples.ts'
import type { StubClient } from './stub-client.ts'

export type Transmission =
  { peer: StubClient; message: ClientMessage } | { peer: StubClient; frame: Uint8Array }
type Sequence = Generator<Transmission, void>

const MOST_PEERS = 5
const SETTINGS = { ...DEFAULT_SETTINGS, sampleRate: 8000 } as const
const SUITE = suiteOf(SETTINGS)
/** The server cannot tell these from ciphertexts. */
const UPLINK = filled(SUITE.upBytes, 0).fill(0x5a, 0, -1)
const MASK_PIECE = filled(MASK_PIECE_BYTES, 0x5a)
/** A random claim to the lead would cost its sender the connection, so only `#lead` sends those. */
const STRAYS = CLIENT_MESSAGES.filter(({ type }) => type !== 'lead' && type !== 'end')

/** Generates one meeting's messages and frames: short valid sequences, in a random order. */
export class TrafficGenerator {
  readonly #random: Random
  readonly #connect: () => StubClient
  readonly #host: Signer
  /** The second charter revokes the co-host. */
  readonly #charters: Charter[]
  /** Includes those who have left, since anyone may present the token of their seat. */
  readonly #everyone: StubClient[] = []
  #peers: StubClient[] = []
  #version = 0

  constructor(random: Random, connect: () => StubClient) {
    this.#random = random
    this.#connect = connect
    this.#host = new Signer(random.bytes(32))
    const settings = { ...SETTINGS, muteMasks: random.oneIn(2) }
    this.#charters = [[{ key: CO_HOST.publicKey, expires: 2 * DATE }], []].map((coHosts, version) =>
      signCharter(this.#host, { settings, version, coHosts }),
    )
  }

  *play(sequences: number): Sequence {
    for (let left = sequences; left > 0; left--) {
      this.#peers = this.#peers.filter(({ closed }) => !closed)
      const leader = this.#peers.find(({ leads }) => leads)
      yield* leader ? this.#randomSequence(leader) : this.#withoutLeader()
    }
    const leader = this.#peers.find(({ leads }) => leads)
    if (leader && this.#random.oneIn(2)) yield { peer: leader, message: { type: 'end', notice: END_NOTICE } }
  }

  #randomSequence(leader: StubClient): Sequence {
    const roll = this.#random.below(100)
    if (roll < 1) return this.#lead()
    if (roll < 5) return this.#peers.length < MOST_PEERS ? this.#admit(leader) : this.#speak()
    if (roll < (leader.heard.epoch === NO_EPOCH ? 10 : 6)) return this.#changeEpoch(leader)
    if (roll < 8) return this.#upload(leader, this.#random.pick(MaskKind.options))
    return roll < 35 ? this.#speak() : this.#stray(leader)
  }

  *#withoutLeader(): Sequence {
    if (this.#peers.length < MOST_PEERS && this.#random.oneIn(2)) yield* this.#join(this.#newcomer())
    else yield* this.#lead()
  }

  #newcomer(): StubClient {
    const peer = this.#connect()
    this.#peers.push(peer)
    this.#everyone.push(peer)
    return peer
  }

  get #meeting(): Uint8Array {
    return meetingIdOf(this.#host.publicKey)
  }

  get #seats(): number[] {
    return this.#peers.flatMap(({ seat }) => seat ?? [])
  }

  #charter(): Charter {
    return this.#charters[Number(this.#random.oneIn(8))]!
  }

  *#join(peer: StubClient): Sequence {
    const charter = this.#random.oneIn(4) ? this.#charter() : undefined
    const id = filled(16, this.#random.below(3))
    const signature = this.#host.sign(ticketTranscript(this.#meeting, id))
    const ticket = this.#random.oneIn(2) ? { id, leaderKey: this.#host.publicKey, signature } : undefined
    const seatToken = this.#random.pick(this.#everyone)?.seatToken
    yield { peer, message: { type: 'join', meeting: this.#meeting, charter, ticket, seatToken } }
  }

  *#lead(): Sequence {
    const random = this.#random
    const peer = random.below(MOST_PEERS) < this.#peers.length ? random.pick(this.#peers) : this.#newcomer()
    const [signer, session] = [random.pick([this.#host, CO_HOST]), filled(16, random.below(2))]
    const message: ClientMessage = {
      type: 'lead',
      key: signer.publicKey,
      session,
      signature: signer.sign(leadTranscript(peer.challenge, this.#meeting, session)),
      reason: random.pick(ClaimReason.options),
      term: random.size(4),
      era: DATE + random.below(2),
      evenIfEnded: random.oneIn(2),
      charter: this.#charter(),
    }
    yield { peer, message }
    if (peer.leads) yield* this.#welcome(peer, peer)
  }

  *#admit(leader: StubClient): Sequence {
    const peer = this.#newcomer()
    yield* this.#join(peer)
    yield* this.#welcome(leader, peer)
  }

  *#welcome(leader: StubClient, peer: StubClient): Sequence {
    yield { peer: leader, message: { type: 'welcome', seat: peer.seat ?? 0, ...WELCOME_BODY } }
    yield { peer, message: { type: 'media-offer', lane: 0, fingerprint: FINGERPRINT } }
  }

  *#changeEpoch(peer: StubClient): Sequence {
    const epoch = ++peer.lastEpoch
    yield { peer, message: { type: 'epoch-open', epoch } }
    for (const seat of this.#seats)
      yield { peer, message: { type: 'epoch-keys', seat, epoch, generation: 0, body: filled(8) } }
    yield* this.#upload(peer, 'keys')
    if (this.#charters[0]!.settings.muteMasks) yield* this.#upload(peer, 'live')
    yield {
      peer,
      message: { type: 'epoch-start', epoch, generation: 0, tick: peer.heard.tick + this.#random.size(3) },
    }
  }

  *#upload(peer: StubClient, kind: UploadKind): Sequence {
    const random = this.#random
    const update = { epoch: peer.lastEpoch, kind, version: ++this.#version }
    const roomSlots = random.pick<RoomSlots>([1, 1, 3])
    const seats = kind === 'keys' ? [KEYS_SEAT] : this.#seats.filter(() => !random.oneIn(3))
    yield { peer, message: { type: 'masks-begin', ...update, roomSlots, seats } }
    const bytes =
      seats.length *
      masksPerSeat(kind, roomSlots) *
      (kind === 'keys' ? SUITE.keys!.bytes : SUITE.maskBytes(kind))
    for (let offset = 0; offset < bytes; offset += MASK_PIECE_BYTES) {
      if (random.oneIn(2)) yield* this.#stray(peer)
      yield {
        peer,
        message: { type: 'mask-piece', ...update, offset, bytes: MASK_PIECE.subarray(0, bytes - offset) },
      }
    }
    yield { peer, message: { type: 'masks-commit', ...update } }
  }

  *#speak(): Sequence {
    const peer = this.#random.pick(this.#peers)
    const tick = peer.heard.tick + this.#random.size(4) - Number(this.#random.oneIn(8))
    yield { peer, frame: encodeFrame({ epoch: peer.heard.epoch, tick, sequence: 0, body: UPLINK }) }
  }

  /** Any message from anyone, with seats, epochs and versions that are likely to exist. */
  *#stray(leader: StubClient): Sequence {
    const random = this.#random
    const message = { ...random.pick(STRAYS) }
    if ('seat' in message)
      message.seat = message.type === 'dismiss' && !random.oneIn(8) ? 0 : random.pick(this.#seats)
    if ('epoch' in message) message.epoch = leader.lastEpoch - random.below(2)
    if ('kind' in message)
      [message.kind, message.version] = [random.pick(MaskKind.options), this.#version - random.below(8)]
    if ('meeting' in message) message.meeting = this.#meeting
    if ('charter' in message) message.charter = this.#charter()
    yield { peer: random.oneIn(2) ? leader : random.pick(this.#peers), message }
  }
}
