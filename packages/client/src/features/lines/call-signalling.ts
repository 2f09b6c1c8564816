import { bytesToHex, equalBytes, randomBytes } from '@noble/curves/utils.js'
import {
  CALL_ID_BYTES,
  type Dial,
  HANDSHAKE_PIECE_BYTES,
  HANDSHAKE_PIECES,
  type KeyBundle,
  MIN_ROUND_MS,
  type Signer,
  t,
  UserError,
} from '@sotto/protocol'
import { type Contact, isGenuine } from './contact.ts'
import { CallHandshake, PieceAssembler } from './call-handshake.ts'
import type { OutgoingDial } from './dial-cipher.ts'
import { MissedCalls } from './missed-calls.ts'

/** How many rounds without a dial message stop a ring, show a call as interrupted, and give it up. */
const SILENT_ROUNDS = { ring: 3, interrupted: 3, lost: 10 }
/** An unanswered call is given up once both of these have passed. */
const UNANSWERED = { ms: 45_000, rounds: 5 }
/** Someone who is absent for less than this may only be reconnecting or reloading. */
const ABSENT_MS = 8000
/** Someone whose call connects later than this may no longer be at the device. */
const LATE_MS = 60_000
const MAX_RINGING = 16
const MAX_PARTIAL_OFFERS = 1024
const ENDED_KEPT = 256
const NO_PIECE = new Uint8Array(HANDSHAKE_PIECE_BYTES)

/**
 * `unverified` means that the other end's handshake message failed its checks. `left` and `rejoined` end only an
 * unanswered call. Someone who has rejoined, as by a reload, has new keys and cannot read the old ring.
 */
export type CallEnd =
  'hung-up' | 'declined' | 'no-answer' | 'left' | 'rejoined' | 'lost' | 'off' | 'unverified'

/** A point in time, by this client's clock and by its count of rounds. */
interface Moment {
  ms: number
  round: number
}

export interface Call {
  readonly peer: Contact
  readonly id: Uint8Array
  readonly outgoing: boolean
  readonly since: Moment
  readonly handshake: CallHandshake
  readonly reply: PieceAssembler
  /** At the callee's end, how many pieces of the reply the caller says it has. */
  acknowledged: number
  /** The round by which every piece of this end's offer or reply had been sent once. */
  sentWholeIn?: number
  /** From the peer's last dial message: their seat, their count of rounds, and when it arrived. */
  lastDial: Moment & { seat: number | undefined; count: number }
  /** Since when the person who is being called has been absent from the meeting. */
  absentSinceMs?: number
  end?: CallEnd
}

export interface CallSignallingOptions {
  meeting: Uint8Array
  name: string
  /** The key by which contacts recognise this person. Only the other end of a call sees it. */
  longTermKey: Signer
  /** The signing key of `keyBundle`, which is new in each visit. */
  visitKey: Signer
  keyBundle: KeyBundle
  contactOf: (member: number) => Contact | undefined
  isPresent: (member: number) => boolean
  now: () => number
  /** Called just before a call connects that this person made long ago. */
  connectsLate(): void
  /** Runs a handshake step in the background, since a dial message that waited for it would reveal the call. */
  track: (work: Promise<void>) => void
}

/**
 * The state machine of call signalling: ringing, answering and hanging up. It sends one dial message in each
 * round, and a call whose dial messages stop ends by itself. Only a call's two ends know its id, which
 * authenticates those messages, so only the handshake is signed.
 */
export class CallSignalling {
  /** It remains after the other end has hung up, until this person hangs up too. */
  call: Call | undefined
  ringing: Call[] = []
  readonly missed = new MissedCalls<Call>()
  readonly #options: CallSignallingOptions
  /** By call id. Nothing rings until its offer is complete and verified. */
  readonly #partialOffers = new Map<string, PieceAssembler>()
  /** By call id, so that a replayed dial message does not ring again. */
  readonly #ended = new Map<string, Call>()
  /** Calls whose `end` is unsent. No incoming message may add one: the pace of replies would reveal a call. */
  readonly #unsentEnds = new Set<Call>()
  #round = 0
  #lastWasEnd = false

  constructor(options: CallSignallingOptions) {
    this.#options = options
  }

  /** The call that has been answered, and has not ended. */
  get live(): Call | undefined {
    const { call } = this
    return call && !call.end && (!call.outgoing || call.reply.count > 0) ? call : undefined
  }

  /** Whether both ends have the key, as far as this end can tell, and the peer still sends dial messages. */
  get connected(): boolean {
    const call = this.live
    if (!call?.handshake.key || this.#silentFor(call, SILENT_ROUNDS.interrupted)) return false
    // Waiting for the caller to acknowledge the last piece would cost another round. Any dial message from
    // the round in which that piece was sent counts instead.
    return call.outgoing || (call.acknowledged > 0 && call.lastDial.round >= (call.sentWholeIn ?? Infinity))
  }

  dial(peer: Contact): void {
    const { meeting, longTermKey, visitKey, track } = this.#options
    if (this.ringing.some((call) => call.peer.member === peer.member)) return this.answer(peer.member)
    if (this.call && !this.call.end) throw new UserError('state', t('Hang up before you make another call.'))
    if (!isGenuine(meeting, peer))
      throw new UserError(
        'invalid',
        t('That person’s key does not match their name, so the call would not be private.'),
      )
    this.call = this.#create(peer, randomBytes(CALL_ID_BYTES), true)
    track(this.call.handshake.offer(longTermKey, visitKey))
  }

  answer(member: number): void {
    const call = this.#removeRinging(member)
    this.hangUp()
    this.call = call
    this.#endUnless(call, call.handshake.reply(this.#options.longTermKey))
  }

  decline(member: number): void {
    this.#unsentEnds.add(this.#end(this.#removeRinging(member), 'declined'))
  }

  hangUp(): void {
    if (this.call && !this.call.end) this.#unsentEnds.add(this.#end(this.call, 'hung-up'))
    this.call = undefined
  }

  turnOff(): void {
    this.#partialOffers.clear()
    for (const call of [...this.ringing, this.call]) if (call && !call.end) this.#end(call, 'off')
  }

  /** Call once in each round. Unsent ends alternate with the current call, so that neither starves. */
  nextDial(member: number, seat: number): OutgoingDial | undefined {
    this.#round++
    this.#expire()
    const current = this.call?.end ? undefined : this.call
    const [unsentEnd] = this.#unsentEnds
    const call = current && (this.#lastWasEnd || !unsentEnd) ? current : unsentEnd
    this.#lastWasEnd = call !== current
    if (!call) return undefined
    this.#unsentEnds.delete(call)
    const kind = kindOf(call)
    const piece: [number, Uint8Array] | undefined =
      kind === 'ring' || kind === 'reply' ? call.handshake.nextPiece() : [call.reply.count, NO_PIECE]
    if (call.handshake.sentWhole) call.sentWholeIn ??= this.#round
    const count = this.#round - call.since.round
    return piece && { to: call.peer.keyBundle.hpkeKey, dial: [kind, count, member, seat, call.id, ...piece] }
  }

  receive([kind, count, member, seat, id, index, piece]: Dial): void {
    const known = [this.call, ...this.ringing].find((call) => call && equalBytes(call.id, id))
    const call =
      known ?? this.#ended.get(bytesToHex(id)) ?? (kind === 'ring' && this.#ring(member, id, index, piece))
    if (!call || count <= call.lastDial.count) return
    call.lastDial = { seat, count, ...this.#moment() }
    if (call.end) {
      if (kind === 'ring') this.#ringAgain(call)
    } else if (kind === 'end') this.#end(call, call.outgoing && call !== this.live ? 'declined' : 'hung-up')
    else if (kind === 'talk') call.acknowledged = index
    else if (kind === 'reply' && call.outgoing) {
      const reply = call.reply.add(index, piece)
      if (!reply) return
      if (this.#options.now() - call.since.ms > LATE_MS) this.#options.connectsLate()
      this.#endUnless(call, call.handshake.receiveReply(reply))
    }
  }

  #ring(member: number, id: Uint8Array, index: number, piece: Uint8Array): Call | undefined {
    const offer = this.#assembleOffer(bytesToHex(id), index, piece)
    const peer = this.#options.contactOf(member)
    const earlier = this.ringing.find((call) => call.peer.member === member)
    if (!offer || !peer || (!earlier && this.ringing.length >= MAX_RINGING)) return undefined
    const call = this.#create(peer, id, false)
    if (!call.handshake.receiveOffer(offer) || !isGenuine(this.#options.meeting, peer)) return undefined
    if (earlier) this.#end(earlier, 'hung-up')
    const own = this.call
    const crossed = own && !own.end && !this.live && isSame(own.peer, peer)
    // When two people call each other at once, both keep the call with the lower id.
    if (crossed && bytesToHex(own.id) < bytesToHex(id)) return void this.#end(call, 'hung-up')
    this.ringing = [...this.ringing, call]
    if (crossed) this.answer(member)
    return call
  }

  #assembleOffer(id: string, index: number, piece: Uint8Array): Uint8Array | undefined {
    const partial = this.#partialOffers
    const pieces = partial.get(id) ?? new PieceAssembler()
    const offer = pieces.add(index, piece)
    if (offer) partial.delete(id)
    else if (partial.set(id, pieces).size > MAX_PARTIAL_OFFERS) partial.delete(partial.keys().next().value!)
    return offer
  }

  /** Resumes a ring that stopped only because its dial messages were lost. */
  #ringAgain(call: Call): void {
    if (call.end !== 'no-answer' || call.outgoing) return
    if (this.ringing.some(({ peer }) => peer.member === call.peer.member)) return
    call.end = undefined
    this.missed.remove(call)
    this.ringing = [...this.ringing, call]
  }

  #endUnless(call: Call, step: Promise<boolean>): void {
    this.#options.track(
      step.then((passed) => {
        if (!passed && !call.end) this.#end(call, 'unverified')
      }),
    )
  }

  #expire(): void {
    for (const ring of this.ringing)
      if (this.#silentFor(ring, SILENT_ROUNDS.ring)) this.#end(ring, 'no-answer')
    const { call } = this
    if (!call || call.end) return
    // Dial messages that bring no key do not prolong a ring. Once an answer begins, the limits double.
    const allowed = this.live ? 2 : 1
    const unanswered =
      call.outgoing &&
      !call.handshake.key &&
      this.#options.now() - call.since.ms > allowed * UNANSWERED.ms &&
      this.#round - call.since.round > allowed * UNANSWERED.rounds
    const gone = this.live ? undefined : this.#checkCallee(call)
    if (gone || unanswered) this.#unsentEnds.add(this.#end(call, gone ?? 'no-answer'))
    else if (this.live && this.#silentFor(call, SILENT_ROUNDS.lost))
      this.#unsentEnds.add(this.#end(call, 'lost'))
  }

  /** It never rings a new key by itself, or a host could find out who is calling by swapping a key for a moment. */
  #checkCallee(call: Call): 'left' | 'rejoined' | undefined {
    const { contactOf, isPresent, now } = this.#options
    const { member, keyBundle } = call.peer
    call.absentSinceMs = isPresent(member) ? undefined : (call.absentSinceMs ?? now())
    if (call.absentSinceMs !== undefined) return now() - call.absentSinceMs > ABSENT_MS ? 'left' : undefined
    const current = contactOf(member)?.keyBundle
    return current && !equalBytes(current.key, keyBundle.key) ? 'rejoined' : undefined
  }

  /** The server decides when a round begins, so this client's own clock must confirm the silence. */
  #silentFor({ lastDial }: Call, rounds: number): boolean {
    return this.#round - lastDial.round > rounds && this.#options.now() - lastDial.ms > rounds * MIN_ROUND_MS
  }

  #moment(): Moment {
    return { ms: this.#options.now(), round: this.#round }
  }

  #create(peer: Contact, id: Uint8Array, outgoing: boolean): Call {
    const { meeting, name, keyBundle } = this.#options
    const [caller, callee] = outgoing ? [{ name, keyBundle }, peer] : [peer, { name, keyBundle }]
    return {
      peer,
      id,
      outgoing,
      since: this.#moment(),
      handshake: new CallHandshake({ meeting, id, caller, callee }),
      reply: new PieceAssembler(),
      acknowledged: 0,
      lastDial: { seat: undefined, count: 0, ...this.#moment() },
    }
  }

  #removeRinging(member: number): Call {
    const call = this.ringing.find(({ peer }) => peer.member === member)
    if (!call) throw new UserError('not-found', t('That person is no longer calling.'))
    this.ringing = this.ringing.filter((other) => other !== call)
    return call
  }

  #end(call: Call, why: CallEnd): Call {
    call.end = why
    const { member, name } = call.peer
    // A call that is answered or declined has stopped ringing before it ends.
    if (this.ringing.includes(call)) this.missed.add(call, { member, name, at: this.#options.now() })
    this.ringing = this.ringing.filter((other) => other !== call)
    if (this.#ended.set(bytesToHex(call.id), call).size > ENDED_KEPT) {
      const [id, oldest] = this.#ended.entries().next().value!
      this.#ended.delete(id)
      this.#unsentEnds.delete(oldest)
    }
    return call
  }
}

/** A dishonest host can give two members one key bundle, so a bundle alone does not identify a person. */
function isSame(one: Contact, other: Contact): boolean {
  return (
    one.member === other.member &&
    one.name === other.name &&
    equalBytes(one.keyBundle.key, other.keyBundle.key)
  )
}

function kindOf({ end, outgoing, reply, acknowledged }: Call): Dial[0] {
  if (end) return 'end'
  if (outgoing) return reply.count > 0 ? 'talk' : 'ring'
  return acknowledged < HANDSHAKE_PIECES ? 'reply' : 'talk'
}
