import {
  cleanLine,
  type Dismissal,
  type LeaderMessage,
  revisionFor,
  type TextLimits,
  type Welcome,
} from '@sotto/protocol'
import { createWelcome } from '../admission.ts'
import type { Authority } from '../authority.ts'
import { bytesToHex, equalBytes, randomBytes, type Signer } from '../crypto.ts'
import { type Ledger, withNewLink } from '../ledger.ts'
import { PairChannel } from '../pair-channel.ts'
import { Door, type Visitor } from './door.ts'
import type { Attendee, Roster } from './roster.ts'

export interface AdmissionsOptions {
  ledger: Ledger
  meeting: Uint8Array
  authority: Authority
  signer: Signer
  /** The key that the leader itself knocks with. */
  ownKey: Uint8Array
  limits(): TextLimits
  roster: Roster
  capacity(): number
  /** What every welcome says, as things stand. */
  terms(): Omit<Welcome, 'member' | 'pairKey'>
  onWelcomed(attendee: Attendee): void
  send: (message: LeaderMessage) => void
  track(work: Promise<void>): void
}

/** Decides who comes from the door onto the roster, and welcomes them. */
export class Admissions {
  readonly door: Door
  waitingRoom: boolean
  muteOnEntry: boolean
  audienceOnEntry: boolean
  /** Nobody new gets as far as the waiting room. */
  locked: boolean
  readonly #options: AdmissionsOptions
  #welcoming = Promise.resolve()

  constructor(options: AdmissionsOptions) {
    this.#options = options
    this.door = new Door(options.meeting, options.ledger.links, options.send)
    this.waitingRoom = options.ledger.waitingRoom
    this.muteOnEntry = options.ledger.muteOnEntry
    this.audienceOnEntry = options.ledger.audienceOnEntry ?? false
    this.locked = options.ledger.locked
  }

  answerKnock(seat: number, body: Uint8Array): void {
    const visitor = this.door.answer(seat, body)
    if (!visitor) return
    visitor.name = cleanLine(visitor.name.slice(0, this.#options.limits().nameLength)) || '?'
    const verdict = this.#judge(visitor)
    if (verdict === 'enter') this.#letIn(visitor)
    else if (verdict === 'wait') this.door.keepWaiting(visitor)
    else this.#options.send({ type: 'dismiss', seat, reason: verdict })
  }

  /** Those who wait came by the old link, and are sent away. Those who were let in can still use it. */
  replaceLink(): void {
    this.door.links = withNewLink(this.door.links)
    for (const { seat } of this.door.waiting) this.deny(seat, 'old-link')
  }

  admit(seat: number): void {
    const visitor = this.door.release(seat)
    if (visitor) this.#letIn(visitor)
  }

  deny(seat: number, reason: Dismissal = 'denied'): void {
    if (this.door.release(seat)) this.#options.send({ type: 'dismiss', seat, reason })
  }

  #judge(visitor: Visitor): 'enter' | 'wait' | Dismissal {
    const { host, leads } = this.#rolesOf(visitor)
    const known = this.#options.roster.recognise(visitor.signingKey)
    if (host || leads) return 'enter'
    if ((visitor.revision ?? 0) < revisionFor(this.#options.terms().charter.settings)) return 'version'
    if (known) return known.removed ? 'removed' : 'enter'
    if (visitor.secret !== this.door.links.secrets[0]) return 'old-link'
    if (this.locked) return 'locked'
    return this.waitingRoom ? 'wait' : 'enter'
  }

  #rolesOf({ signingKey }: Visitor): Pick<Attendee, 'host' | 'leads'> {
    const { authority, ownKey } = this.#options
    return { host: bytesToHex(signingKey) === authority.hostKey, leads: equalBytes(signingKey, ownKey) }
  }

  #letIn(visitor: Visitor): void {
    const { roster, send } = this.#options
    const { seat, name, bot, signingKey } = visitor
    const { host, leads } = this.#rolesOf(visitor)
    const guest = !host && !leads
    const returning = roster.recognise(signingKey)
    const audience = guest && (returning ? returning.audience : this.audienceOnEntry)
    if (guest && !audience && roster.speakerCount >= this.#options.capacity())
      return send({ type: 'dismiss', seat, reason: 'full' })

    const known = returning ?? roster.enrol(signingKey, guest && (this.muteOnEntry || this.audienceOnEntry))
    known.removed = false
    known.audience = audience || undefined
    const pairKey = randomBytes(32)
    const attendee: Attendee = {
      known,
      seat,
      name,
      bot,
      revision: visitor.revision ?? 0,
      host,
      leads,
      pair: new PairChannel(pairKey),
      welcomed: false,
      status: { muted: false, hand: 0, help: 0 },
      cleared: { hand: 0, help: 0 },
      silenced: false,
      heardByAll: false,
    }
    const earlier = roster.seat(attendee)
    if (earlier) send({ type: 'dismiss', seat: earlier.seat, reason: 'replaced' })
    // One at a time, so that people come in in the order that they were admitted.
    this.#welcoming = this.#welcoming.then(() => this.#welcome(attendee, visitor, pairKey))
    this.#options.track(this.#welcoming)
  }

  async #welcome(attendee: Attendee, visitor: Visitor, pairKey: Uint8Array): Promise<void> {
    const { roster, signer, send } = this.#options
    const { seat, known } = attendee
    const welcome = await createWelcome(
      visitor,
      { ...this.#options.terms(), member: known.member, pairKey },
      signer,
    )
    if (roster.at(seat) !== attendee) return
    if (!welcome) return send({ type: 'dismiss', seat, reason: 'denied' })
    send({ type: 'welcome', seat, ...welcome, audience: known.audience })
    attendee.welcomed = true
    this.#options.onWelcomed(attendee)
  }
}
