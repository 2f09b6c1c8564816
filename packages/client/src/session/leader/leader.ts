import { suiteOf } from '@sotto/he-wasm'
import {
  type Charter,
  type ClientMessage,
  MAIN_ROOM,
  type MaskRefusal,
  type OfType,
  packRows,
  type RetrievalMethod,
  type Row,
  type ServerMessage,
  type Settings,
  type TextLimits,
} from '@sotto/protocol'
import type { KeyMaker } from '../../voice/key-maker.ts'
import type { Authority } from '../authority.ts'
import type { Signer } from '../crypto.ts'
import type { Acquaintance, Ledger } from '../ledger.ts'
import { Admissions } from './admissions.ts'
import { Breakouts } from './breakouts.ts'
import { ChatRelay } from './chat-relay.ts'
import { Departures } from './departures.ts'
import { rowOf, standingNotes, wantedMasks } from './describe.ts'
import { Epochs } from './epochs.ts'
import { Herald } from './herald.ts'
import type { JamSearch } from './jam-search.ts'
import type { MaskAnswer, Masks, Wanted } from './masks/masks.ts'
import { type PollInput, PollOffice } from './poll-office.ts'
import { type Attendee, Roster } from './roster.ts'

const FEW = 100

export interface LeaderOptions {
  ledger: Ledger
  meeting: Uint8Array
  session: Uint8Array
  authority: Authority
  /** The meeting's key for the host, and their own for a co-host. */
  signer: Signer
  ownKey: Uint8Array
  keyMaker: KeyMaker
  limits: () => TextLimits
  now: () => number
  send: (message: ClientMessage) => void
  /** Takes charge of work that goes on after the call has returned. */
  track: (work: Promise<void>) => void
}

export type LeaderInput =
  | OfType<
      ServerMessage,
      'leading' | 'arrived' | 'left' | 'knocked' | 'reported' | 'cue' | 'piece-taken' | 'line-refused'
    >
  | PollInput
  | MaskAnswer

/** The side of the session that lets people in and out, and keeps keys, masks and snapshots as the host wants them. */
export class Leader {
  readonly roster: Roster
  readonly admissions: Admissions
  readonly breakouts: Breakouts
  readonly epochs: Epochs
  readonly polls: PollOffice
  readonly authority: Authority
  readonly settings: Settings
  search: JamSearch | undefined
  /** Why the mixer would not open the rooms, when last asked. */
  roomsRefused: MaskRefusal | undefined
  /** While private lines are on. */
  lines: { method?: RetrievalMethod } | undefined
  linesRefused = false
  readonly #options: LeaderOptions
  readonly #herald: Herald
  readonly #chat: ChatRelay
  readonly #departures = new Departures()
  #audienceUsed = false

  constructor(options: LeaderOptions) {
    const { ledger, meeting, session, authority, signer, limits } = options
    const roster = (this.roster = new Roster(ledger.people))
    const settings = (this.settings = authority.credentials!.charter.settings)
    this.#options = options
    this.authority = authority
    this.lines = ledger.lines || settings.switchboard ? {} : undefined
    this.breakouts = new Breakouts(ledger.breakouts, roster)
    this.polls = new PollOffice({ ...options, roster })
    this.#herald = new Herald(signer)
    this.#chat = new ChatRelay(roster, this.#herald.bulletin.queue, () => limits().chatLength)
    this.epochs = new Epochs({
      ...options,
      context: { meeting, settings, session, leaderKey: signer.publicKey },
      roster,
      lastEpoch: ledger.lastEpoch,
      onOpened: () => {
        this.#departures.clear()
        this.reconcile()
      },
    })
    this.admissions = new Admissions({
      ...options,
      roster,
      capacity: () => this.capacity(this.breakouts.roomSlots),
      terms: () => ({ session, ...authority.credentials!, counter: this.#herald.counter }),
      onWelcomed: (attendee) => {
        this.#departures.returned(attendee.known)
        this.epochs.hand(attendee)
        if (this.lines) this.#announceLines()
        this.polls.brief(attendee)
        // This takes time for everyone present, so a crowd leaves it to the next cue.
        if (roster.present.length <= FEW) this.reconcile()
      },
    })
  }

  get ledger(): Ledger {
    const { waitingRoom, muteOnEntry, locked, door } = this.admissions
    return {
      links: door.links,
      permit: this.#options.ledger.permit,
      waitingRoom,
      muteOnEntry,
      audienceOnEntry: this.admissions.audienceOnEntry || undefined,
      lines: this.lines && true,
      locked,
      breakouts: this.breakouts.record,
      lastEpoch: this.epochs.lastNumber,
      people: this.roster.known.map((person) => ({ ...person })),
    }
  }

  get masks(): Masks | undefined {
    return this.epochs.newest?.masks
  }

  get rows(): Row[] {
    const { coHosts } = this.authority
    return this.roster.present.map((attendee) =>
      rowOf(attendee, this.breakouts, {
        coHost: coHosts.includes(attendee.known.signingKey),
        held: this.search?.holds(attendee.known) ?? false,
      }),
    )
  }

  /** The rooms that people are in or on their way to. A plan that is not open is the host's own business. */
  get shownRooms(): string[] {
    const inUse = this.breakouts.open || this.roster.present.some(({ known }) => known.roomNow !== MAIN_ROOM)
    return inUse ? this.breakouts.names : []
  }

  /** How many people can be mixed exactly. */
  capacity(roomSlots: number): number {
    return suiteOf(this.settings).capacity({ mutes: this.settings.muteMasks, roomSlots })
  }

  receive(message: LeaderInput): void {
    switch (message.type) {
      case 'leading':
        return this.#takeCharge(message)
      case 'arrived':
        return this.admissions.door.greet(message.seat)
      case 'left':
        this.admissions.door.release(message.seat)
        return this.#vacate(message.seat)
      case 'knocked':
        return this.admissions.answerKnock(message.seat, message.body)
      case 'reported':
        return this.#takeStatus(message.seat, message.body)
      case 'cue':
        return this.#onCue(message)
      case 'piece-taken':
        return this.epochs.pieceTaken()
      case 'replied':
      case 'box-total':
      case 'box-refused':
        return this.polls.receive(message)
      case 'line-refused':
        return message.reason === 'busy' ? this.#giveUpLines() : undefined
      default:
        return this.#takeAnswer(message)
    }
  }

  /** Call after any change to who is muted or in which room. */
  reconcile(): void {
    this.epochs.pursue(this.#wanted(), false)
  }

  /** The snapshot goes first, so that no removal takes effect of which a co-host could not have heard. */
  remove(known: Acquaintance): void {
    const seat = this.roster.present.find((attendee) => attendee.known === known)?.seat
    if (this.authority.coHosts.includes(known.signingKey))
      this.proclaim(this.authority.revoke(known.signingKey))
    known.removed = this.admissions.waitingRoom = true
    if (seat !== undefined) this.roster.vacate(seat)
    this.#publish()
    if (seat !== undefined) this.#options.send({ type: 'dismiss', seat, reason: 'removed' })
    this.epochs.renew()
  }

  /** Someone in the audience is muted, is in the main room, and has no masks. */
  setAudience({ known, seat, welcomed }: Attendee, on: boolean): void {
    if ((known.audience ?? false) === on) return
    this.#audienceUsed = true
    known.audience = on || undefined
    known.muted = on
    known.room = known.roomNow = MAIN_ROOM
    this.epochs.unmask(seat)
    if (welcomed) this.#options.send({ type: 'audience', seat, on })
  }

  setLines(lines: Leader['lines']): void {
    this.lines = lines
    this.linesRefused = false
    this.#announceLines()
  }

  proclaim(charter: Charter): void {
    this.#options.send({ type: 'charter', charter })
  }

  end(): void {
    this.#options.send({ type: 'end' })
  }

  #announceLines(): void {
    this.#options.send({ type: 'lines', on: this.lines !== undefined, ...this.lines })
  }

  #giveUpLines(): void {
    this.setLines(undefined)
    this.linesRefused = true
  }

  #wanted(): Wanted {
    return wantedMasks(this.roster.present, this.breakouts, this.settings, this.search)
  }

  #vacate(seat: number): void {
    const attendee = this.roster.vacate(seat)
    if (attendee) this.#departures.left(attendee.known, this.#options.now())
    this.epochs.forget(seat)
  }

  #takeCharge({ resumed, lastEpoch, seats }: OfType<LeaderInput, 'leading'>): void {
    const { door } = this.admissions
    const stillIn = new Set(resumed ? seats.filter(({ admitted }) => admitted).map(({ seat }) => seat) : [])
    for (const { seat, welcomed } of this.roster.present)
      if (!stillIn.has(seat) || !welcomed) this.#vacate(seat)
    door.clear()
    for (const { seat } of seats) if (!this.roster.at(seat)) door.greet(seat)
    // The order may have been lost with the connection.
    for (const { seat, known } of this.roster.present)
      if (this.#audienceUsed) this.#options.send({ type: 'audience', seat, on: known.audience ?? false })
    this.#announceLines()
    this.polls.resume()
    this.#herald.briefAgain()
    this.epochs.connect(resumed, lastEpoch)
    if (this.authority.meetingKey) this.#revokeStrays()
  }

  /** A co-host who has led could have struck itself from the ledger, where the host would never see it again. */
  #revokeStrays(): void {
    const members = new Set(
      this.roster.known.flatMap(({ signingKey, removed }) => (removed ? [] : signingKey)),
    )
    for (const key of this.authority.coHosts) if (!members.has(key)) this.proclaim(this.authority.revoke(key))
  }

  #takeStatus(seat: number, body: Uint8Array): void {
    const attendee = this.roster.at(seat)
    const status = attendee?.pair.openStatus(body)
    if (!attendee || !status) return
    attendee.status = status
    attendee.card ??= status.card
    if (status.chat) this.#chat.take(attendee, status.chat)
  }

  #takeAnswer(answer: MaskAnswer): void {
    const { masks, epochs } = this
    epochs.find(answer.epoch)?.masks.receive(answer)
    // Rooms that cannot open stay closed, so that nobody is left "on their way".
    if (masks?.refusals.rooms && epochs.inForce?.masks.planner.roomSlots === 1) {
      this.roomsRefused = masks.refusals.rooms
      masks.refusals.rooms = undefined
      this.breakouts.close()
    }
    this.reconcile()
  }

  #onCue(cue: OfType<LeaderInput, 'cue'>): void {
    const { breakouts, epochs, search } = this
    const now = this.#options.now()
    if (now >= (breakouts.closesAt ?? Infinity)) breakouts.close()
    const wanted = this.#wanted()
    epochs.onCue(cue, wanted, this.admissions.door.expectsKnock)
    this.#publish()
    this.polls.convener?.advance()
    epochs.pursue(wanted, true)
    const busy = this.masks?.busy ?? false
    if (search && epochs.settled && !busy && !this.masks?.refusals.live) search.enforcedAt ??= now
    if (epochs.settled && this.#departures.callForNewKey(now, busy)) epochs.renew()
  }

  #publish(): void {
    const { now, send } = this.#options
    const { roster, rows, shownRooms, breakouts, authority } = this
    const epoch = this.epochs.newest
    if (!epoch) return
    const snapshot = this.#herald.write(epoch, {
      rooms: shownRooms.length,
      secondsLeft: breakouts.closesAt && Math.max(0, Math.ceil((breakouts.closesAt - now()) / 1000)),
      rows: packRows(rows),
      lines: this.lines && true,
      people: rows.length,
      charter: authority.credentials!.charter,
      notes: standingNotes(roster.present, shownRooms, this.lines !== undefined),
      understudies: roster.present.filter(
        ({ host, leads, welcomed }, i) => welcomed && !leads && (host || rows[i]!.coHost),
      ),
      ledger: () => this.ledger,
    })
    send(snapshot)
  }
}
