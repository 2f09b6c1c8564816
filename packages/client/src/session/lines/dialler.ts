import { type Card, type Hello, transcript } from '@sotto/protocol'
import { bytesToHex, equalBytes, randomBytes, type Signer, verify } from '../crypto.ts'
import { type Contact, isGenuine } from './contact.ts'
import type { Outgoing } from './hellos.ts'

/** In rounds with no hello: until a ring stops, a call shows as interrupted, and it is given up. */
const SILENT_ROUNDS = { ring: 3, interrupted: 3, lost: 10 }
/** A ring is given up after both of these. */
const UNANSWERED = { ms: 45_000, rounds: 4 }
const MOST_RINGING = 16
const ENDED_KEPT = 256

export type CallEnd = 'hung-up' | 'declined' | 'no-answer' | 'lost' | 'off'

export interface Call {
  readonly peer: Contact
  readonly key: Uint8Array
  readonly signature: Uint8Array
  readonly outgoing: boolean
  readonly since: { ms: number; round: number }
  /** Whether the other end has said that it is on the line. */
  joined: boolean
  /** From the peer's last hello: their seat, their count of rounds, and the round in which it came. */
  heard: { seat: number | undefined; count: number; round: number }
  end?: CallEnd
}

export interface DiallerOptions {
  meeting: Uint8Array
  signer: Signer
  card: Card
  contactOf(member: number): Contact | undefined
  now(): number
}

/**
 * Who calls whom. Each round it has one hello to spend, and a call whose hellos stop coming ends by itself. A call's key is known to
 * its two ends alone, so only the first hello needs its signature checked.
 */
export class Dialler {
  /** It stays, once the other end has left it, until its user hangs up too. */
  call: Call | undefined
  ringing: Call[] = []
  readonly #options: DiallerOptions
  /** By key, so that a replayed hello does not ring again. */
  readonly #ended = new Map<string, Call>()
  /** Ends that are yet to be sent. No hello may add to these: the pace of such replies would show who is in a call. */
  readonly #owed = new Set<Call>()
  #round = 0
  #lastWasEnd = false

  constructor(options: DiallerOptions) {
    this.#options = options
  }

  /** The call that carries sound. */
  get live(): Call | undefined {
    const { call } = this
    return call && !call.end && (call.joined || !call.outgoing) ? call : undefined
  }

  get interrupted(): boolean {
    return this.#round - (this.call?.heard.round ?? 0) > SILENT_ROUNDS.interrupted
  }

  dial(peer: Contact): void {
    const { meeting, signer, card } = this.#options
    if (this.ringing.some((call) => call.peer.member === peer.member)) return this.answer(peer.member)
    if (this.call && !this.call.end) throw new RangeError('Hang up before you make another call.')
    if (!isGenuine(meeting, peer))
      throw new RangeError('That person’s key does not match their name, so the call would not be private.')
    const key = randomBytes(32)
    this.call = this.#create(peer, key, signer.sign(this.#signedPart(card, peer.card, key)), true)
  }

  /** It hangs up any other call. */
  answer(member: number): void {
    const call = this.#takeRinging(member)
    this.hangUp()
    this.call = call
  }

  decline(member: number): void {
    this.#owed.add(this.#end(this.#takeRinging(member), 'declined'))
  }

  hangUp(): void {
    if (this.call && !this.call.end) this.#owed.add(this.#end(this.call, 'hung-up'))
    this.call = undefined
  }

  turnOff(): void {
    for (const call of [...this.ringing.splice(0), this.call]) if (call && !call.end) this.#end(call, 'off')
  }

  /** Call once in each round. An end that is owed takes turns with the call, so that neither starves the other. */
  nextHello(member: number, seat: number): Outgoing | undefined {
    this.#round++
    this.#expire()
    const current = this.call?.end ? undefined : this.call
    const [owed] = this.#owed
    const call = current && (this.#lastWasEnd || !owed) ? current : owed
    this.#lastWasEnd = call !== current
    if (!call) return undefined
    this.#owed.delete(call)
    const kind = call.end ? 'end' : call === this.live ? 'talk' : 'ring'
    const count = this.#round - call.since.round
    return { to: call.peer.card.hpkeKey, hello: [kind, count, member, seat, call.key, call.signature] }
  }

  hear([kind, count, member, seat, key, signature]: Hello): void {
    const known = [this.call, ...this.ringing].find((call) => call && equalBytes(call.key, key))
    const call =
      known ?? this.#ended.get(bytesToHex(key)) ?? (kind === 'ring' && this.#ring(member, key, signature))
    if (!call || count <= call.heard.count) return
    call.heard = { seat, count, round: this.#round }
    if (kind === 'talk') call.joined = true
    if (kind === 'end' && !call.end) this.#end(call, call.outgoing && !call.joined ? 'declined' : 'hung-up')
    const onlyLost = kind === 'ring' && call.end === 'no-answer' && !call.outgoing
    if (!onlyLost || this.ringing.some(({ peer }) => peer.member === call.peer.member)) return
    call.end = undefined
    this.ringing = [...this.ringing, call]
  }

  #ring(member: number, key: Uint8Array, signature: Uint8Array): Call | undefined {
    const { meeting, card } = this.#options
    const peer = this.#options.contactOf(member)
    const earlier = this.ringing.find((call) => call.peer.member === member)
    if (!peer || (!earlier && this.ringing.length >= MOST_RINGING)) return undefined
    if (
      !verify(signature, this.#signedPart(peer.card, card, key), peer.card.key) ||
      !isGenuine(meeting, peer)
    )
      return undefined
    if (earlier) this.#end(earlier, 'hung-up')
    const call = this.#create(peer, key, signature, false)
    const own = this.call
    const crossed = own && !own.end && !this.live && equalBytes(own.peer.card.key, peer.card.key)
    // Two who call each other both take the call with the lower key.
    if (crossed && bytesToHex(own.key) < bytesToHex(key)) return void this.#end(call, 'hung-up')
    this.ringing = [...this.ringing, call]
    if (crossed) this.answer(member)
    return call
  }

  #expire(): void {
    const silentFor = ({ heard }: Call): number => this.#round - heard.round
    for (const ring of this.ringing) if (silentFor(ring) > SILENT_ROUNDS.ring) this.#end(ring, 'no-answer')
    const { call } = this
    if (!call || call.end) return
    const waited = this.#options.now() - call.since.ms > UNANSWERED.ms && silentFor(call) > UNANSWERED.rounds
    if (this.live ? silentFor(call) > SILENT_ROUNDS.lost : waited)
      this.#owed.add(this.#end(call, this.live ? 'lost' : 'no-answer'))
  }

  #create(peer: Contact, key: Uint8Array, signature: Uint8Array, outgoing: boolean): Call {
    const round = this.#round
    return {
      peer,
      key,
      signature,
      outgoing,
      since: { ms: this.#options.now(), round },
      joined: false,
      heard: { seat: undefined, count: 0, round },
    }
  }

  #takeRinging(member: number): Call {
    const call = this.ringing.find(({ peer }) => peer.member === member)
    if (!call) throw new RangeError('That person is no longer calling.')
    this.ringing = this.ringing.filter((other) => other !== call)
    return call
  }

  #end(call: Call, why: CallEnd): Call {
    call.end = why
    this.ringing = this.ringing.filter((other) => other !== call)
    if (this.#ended.set(bytesToHex(call.key), call).size > ENDED_KEPT) {
      const [key, oldest] = this.#ended.entries().next().value!
      this.#ended.delete(key)
      this.#owed.delete(oldest)
    }
    return call
  }

  #signedPart(from: Card, to: Card, key: Uint8Array): Uint8Array {
    return transcript('call', this.#options.meeting, from.key, from.hpkeKey, to.key, to.hpkeKey, key)
  }
}
