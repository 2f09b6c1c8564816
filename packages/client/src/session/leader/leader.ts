import { suiteOf } from '@sotto/he-wasm'
import {
  type Charter,
  type ClientMessage,
  type Handover,
  MAIN_ROOM,
  type MaskRefusal,
  NAMED_KEY_HOLDERS,
  type SnapshotNote,
  type OfType,
  packRoster,
  type RetrievalMethod,
  type RosterEntry,
  type ServerMessage,
  type Settings,
  type AnnouncedLimits,
} from '@sotto/protocol'
import type { KeyMaker } from '../../voice/key-maker.ts'
import type { Authority } from '../authority.ts'
import { hexToBytes, type Signer } from '../crypto.ts'
import { type Acquaintance, type Ledger, nameHashOf } from '../ledger.ts'
import { type Attempt, type LeaderState, type OrderLog } from '../order-log.ts'
import { Admissions } from './admissions.ts'
import { Adoption } from './adoption.ts'
import { Breakouts } from './breakouts.ts'
import { ChatRelay } from './chat-relay.ts'
import { Departures } from './departures.ts'
import { rowOf, standingNotes, wantedMasks } from './describe.ts'
import { DoorSeal } from './door-seal.ts'
import { Epochs } from './epochs.ts'
import { Herald } from './herald.ts'
import type { JamSearch } from './jam-search.ts'
import { Lineage, type LineageOptions } from './lineage.ts'
import type { MaskAnswer, Masks, Wanted } from './masks/masks.ts'
import { type PollInput, PollLeader } from '../../features/polls/poll-leader.ts'
import { RemovalNotices } from './removals.ts'
import { type Attendee, Roster } from './roster.ts'
import { Signatory } from './signatory.ts'

const FEW = 100
/** The notice of a move is counted in snapshots, so a server must not be able to hurry them. */
const LEAST_CUE_GAP_MS = 300

export interface LeaderOptions extends Omit<LineageOptions, 'now' | 'date'> {
  meeting: Uint8Array
  authority: Authority
  /** The meeting's key for the host, and their own for a co-host. */
  signer: Signer
  ownKey: Uint8Array
  isOwnKnock: (hash: Uint8Array) => boolean
  ticketSecret: Uint8Array
  keyMaker: KeyMaker
  orders: OrderLog
  limits: () => AnnouncedLimits
  /** What an earlier leader's snapshots called that member. */
  earlierNameOf: (member: number) => string | undefined
  now: () => number
  date: () => number
  /** The leader's key is in use on a device that its owner moved to later. */
  superseded: () => void
  /** For what changes between two messages. */
  changed: () => void
  send: (message: ClientMessage) => void
  /** Takes charge of work that goes on after the call has returned. */
  track: (work: Promise<void>) => void
}

export type LeaderInput =
  | OfType<
      ServerMessage,
      | 'leading'
      | 'arrived'
      | 'left'
      | 'knocked'
      | 'handed-over'
      | 'reported'
      | 'cue'
      | 'piece-taken'
      | 'line-refused'
    >
  | PollInput
  | MaskAnswer

/** The side of the session that lets people in and out, and keeps keys, masks and snapshots as the host wants them. */
export class Leader {
  readonly roster: Roster
  readonly admissions: Admissions
  readonly breakouts: Breakouts
  readonly epochs: Epochs
  readonly polls: PollLeader
  readonly lineage: Lineage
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
  readonly #signatory: Signatory
  readonly #doorSeal: DoorSeal
  readonly #adoption: Adoption
  readonly #removals: RemovalNotices
  readonly #departures = new Departures()
  #audienceUsed = false
  #hasMoved = false
  #lastCueAt = -Infinity
  /** When the end was ordered. */
  #endingSince: number | undefined

  constructor(options: LeaderOptions) {
    const { ledger, meeting, session, authority, signer, limits } = options
    const roster = (this.roster = new Roster(ledger.people))
    const settings = (this.settings = authority.credentials!.charter.settings)
    this.#options = options
    this.authority = authority
    this.lines = ledger.lines || settings.switchboard ? {} : undefined
    this.breakouts = new Breakouts(ledger.breakouts, roster)
    this.polls = new PollLeader({ ...options, roster })
    this.#herald = new Herald(signer)
    this.lineage = new Lineage(options)
    this.#chat = new ChatRelay(() => limits().chatLength)
    this.#signatory = new Signatory(options)
    this.#doorSeal = new DoorSeal(authority, ledger.doorKey)
    this.#removals = new RemovalNotices(options, roster.known)
    this.epochs = new Epochs({
      ...options,
      context: { meeting, settings, session, leaderKey: signer.publicKey },
      roster,
      chatKeys: this.#chat.ratchet,
      lastEpoch: ledger.lastEpoch,
      onOpened: () => this.reconcile(),
    })
    this.admissions = new Admissions({
      ...options,
      roster,
      signatory: this.#signatory,
      lineage: this.lineage,
      onHandover: (handover, fromMember) => this.#takeHandover(handover, fromMember),
      onVisitor: (visitor) => this.#adoption.meet(visitor, options.isOwnKnock(visitor.knockHash)),
      capacity: () => this.capacity(this.breakouts.roomSlots),
      terms: () => ({ session, ...authority.credentials!, counter: this.#herald.counter }),
      onWelcomed: (attendee) => {
        this.lineage.alone &&= attendee.leads
        this.epochs.hand(attendee)
        if (this.lines) this.#announceLines()
        this.polls.brief(attendee)
        // This takes time for everyone present, so a crowd leaves it to the next cue.
        if (roster.present.length <= FEW) this.reconcile()
      },
    })
    this.#adoption = new Adoption({
      ...options,
      settings,
      endedEra: ledger.endedEra ?? 0,
      roster,
      admissions: this.admissions,
      breakouts: this.breakouts,
      lineage: this.lineage,
      doorSeal: this.#doorSeal,
      remove: (known) => this.remove(known),
      setAudience: (attendee, on) => this.setAudience(attendee, on),
      setLines: (on) => this.setLines(on || settings.switchboard ? (this.lines ?? {}) : undefined),
    })
  }

  get ledger(): Ledger {
    const { waitingRoom, muteOnEntry, locked, door } = this.admissions
    return {
      clock: this.lineage.clock,
      base: this.lineage.alone ? this.lineage.base : undefined,
      incomplete: this.lineage.doubts.has('handover') || undefined,
      endedEra: this.#options.ledger.endedEra,
      links: door.links,
      doorKey: this.#doorSeal.record,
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

  get rows(): RosterEntry[] {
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

  /** Guests who were let in and can come back, whoever has been away longest first. */
  get away(): Acquaintance[] {
    const { hostKey } = this.authority
    return this.roster.absent.filter(({ removed, signingKey }) => !removed && signingKey !== hostKey)
  }

  /** The orders that only the server can confirm. */
  get attempts(): Attempt[] {
    const denials = [...this.admissions.denials.values()].filter(({ seat }) => seat !== undefined)
    const ending = this.#endingSince === undefined ? [] : [{ verb: 'End the meeting', at: this.#endingSince }]
    return [...denials.map(({ name, at }) => ({ verb: 'Deny', name, at })), ...ending]
  }

  giveUpAttempts(): void {
    this.admissions.denials.clear()
    this.#endingSince = undefined
  }

  /** Present or not. A ledger holds no names, so there may be none. */
  nameOf(known: Acquaintance): string | undefined {
    const { signingKey, member, nameHash } = known
    const seen = this.roster.lastNameOf(this.roster.recognise(hexToBytes(signingKey)) ?? known)
    if (seen) return seen
    const name = this.#options.earlierNameOf(member)
    if (!name || !nameHash) return undefined
    const hashes = [false, true].map((bot) => nameHashOf({ signingKey: hexToBytes(signingKey), name, bot }))
    return hashes.includes(nameHash) ? name : undefined
  }

  /** Makes a change to the ledger, and notes it until a snapshot confirms it. */
  order<T>(change: () => T): T {
    const { orders, now } = this.#options
    const before = this.#state
    this.lineage.advance()
    const result = change()
    const nameOf = (known: Acquaintance): string => this.nameOf(known) ?? 'someone who is away'
    const after = this.#state
    this.#hasMoved ||= placesIn(before.ledger) !== placesIn(after.ledger)
    orders.record(before, after, this.lineage.clock, now(), nameOf)
    return result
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
        this.admissions.left(message.seat)
        return this.#vacate(message.seat)
      case 'knocked':
        return this.admissions.answerKnock(message.seat, message.body)
      case 'handed-over':
        return this.admissions.handovers.receive(message.seat, message)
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
    if (this.authority.coHosts.includes(known.signingKey))
      this.proclaim(this.authority.revoke(known.signingKey))
    const attendee = this.roster.attendeeOf(known)
    known.removed = this.admissions.waitingRoom = true
    this.lineage.advance()
    this.#removals.add(known)
    if (attendee) this.roster.vacate(attendee.seat)
    // A server passes on only so many snapshots between two cues, so this one has nothing that is said only once.
    this.#publish([])
    if (attendee) this.#options.send(this.#signatory.dismissal(attendee, 'removed'))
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
    this.#endingSince ??= this.#options.now()
    const notice = this.#signatory.endNotice(this.lineage.era, Math.floor(this.#options.date()))
    this.#options.send({ type: 'end', notice })
  }

  get #state(): LeaderState {
    return { ledger: this.ledger, coHosts: this.authority.coHosts }
  }

  #announceLines(): void {
    this.#options.send({ type: 'lines', on: this.lines !== undefined, ...this.lines })
  }

  #giveUpLines(): void {
    this.order(() => this.setLines(undefined))
    this.linesRefused = true
  }

  #wanted(): Wanted {
    return wantedMasks(this.roster.present, this.breakouts, this.settings, this.search)
  }

  #vacate(seat: number): void {
    this.roster.vacate(seat)
    this.epochs.forget(seat)
  }

  #takeCharge({ resumed, lastEra, lastEpoch, seats }: OfType<LeaderInput, 'leading'>): void {
    const { door } = this.admissions
    const { meetingKey, credentials } = this.authority
    if (this.#endingSince !== undefined) this.end()
    this.lineage.lead(resumed, lastEra, !meetingKey || credentials!.charter.coHosts.length > 0)
    this.#adoption.reconnected()
    const stillIn = new Set(resumed ? seats.filter(({ admitted }) => admitted).map(({ seat }) => seat) : [])
    for (const { seat, welcomed } of this.roster.present)
      if (!stillIn.has(seat) || !welcomed) this.#vacate(seat)
    this.admissions.reset()
    for (const { seat } of seats) if (!this.roster.at(seat)) door.greet(seat)
    // The order may have been lost with the connection.
    for (const { seat, known } of this.roster.present)
      if (this.#audienceUsed) this.#options.send({ type: 'audience', seat, on: known.audience ?? false })
    this.#announceLines()
    this.polls.resume()
    this.#herald.briefAgain()
    this.#chat.roomKeys.deliverAgain(this.#herald.counter + 1)
    this.epochs.connect(resumed, lastEpoch)
    if (meetingKey) this.#revokeStrays()
  }

  #takeHandover(handover: Handover, fromMember: boolean): void {
    const { era } = this.lineage
    // Those who come in from now on must not be put into an epoch that was made for the old rooms.
    if (this.#adoption.take(handover, fromMember)) this.epochs.renew()
    if (this.lineage.era !== era) this.#options.send({ type: 'era', era: this.lineage.era })
    this.admissions.reconsiderWaiting()
    this.reconcile()
  }

  /** A co-host who has led could have struck itself from the ledger, where the host would never see it again. */
  #revokeStrays(): void {
    for (const key of this.authority.coHosts) {
      const known = this.roster.recognise(hexToBytes(key))
      if (known && !known.removed) continue
      this.proclaim(this.authority.revoke(key))
      // Another device may have admitted and appointed them.
      if (!known) this.lineage.doubts.add('handover')
    }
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
      this.order(() => this.breakouts.close())
    }
    this.reconcile()
  }

  #onCue(cue: OfType<LeaderInput, 'cue'>): void {
    const { breakouts, epochs, search } = this
    const now = this.#options.now()
    if (now - this.#lastCueAt < LEAST_CUE_GAP_MS) return
    this.#lastCueAt = now
    if (this.#endingSince !== undefined) this.end()
    if (now >= (breakouts.closesAt ?? Infinity)) this.order(() => breakouts.close())
    this.admissions.onCue()
    this.lineage.settle()
    // A new charter has a new door secret. Until now, members could still show what a lapsed co-host had decided.
    if (this.authority.meetingKey && this.authority.hasLapsed && !this.lineage.isOpen)
      this.proclaim(this.authority.dropLapsed())
    if (this.#adoption.isDueForAudit()) this.#options.orders.audit(this.#state)
    const wanted = this.#wanted()
    epochs.onCue(cue, wanted, this.admissions.expectsKnock)
    this.#publish(this.#chat.queues)
    this.polls.coordinator?.advance()
    epochs.pursue(wanted, true)
    const busy = this.masks?.busy ?? false
    if (search && epochs.settled && !busy && !this.masks?.refusals.live) search.enforcedAt ??= now
    this.#departures.follow(epochs.absentKeyHolders, now)
    if (epochs.mayRenew && this.#departures.callForNewKey(now, busy)) epochs.renew()
  }

  #publish(queues: SnapshotNote[][]): void {
    const { now, send } = this.#options
    const { roster, rows, shownRooms, breakouts, authority, lineage, epochs } = this
    const epoch = epochs.newest
    if (!epoch) return
    const absent = epochs.absentKeyHolders
    // Whoever leads has made the key, even if the server has taken their seat away.
    const self = roster.recognise(this.#options.ownKey)
    const unseated = !roster.leader && !(self && absent.includes(self))
    const counter = this.#herald.counter + 1
    this.#chat.ratchet.advance(counter)
    this.#chat.roomKeys.follow(counter, shownRooms.length > 0 ? roster.present : [], epoch.holders)
    const snapshot = this.#herald.write(epoch, {
      clock: lineage.clock,
      base: lineage.base,
      rooms: shownRooms.length,
      roomsOpen: breakouts.open,
      rearranged: this.#hasMoved || breakouts.arrangement > 0,
      movesDue: epochs.movesDue,
      absentKeyHolders: {
        count: absent.length + Number(unseated),
        members: absent.slice(0, NAMED_KEY_HOLDERS).map(({ member }) => member),
      },
      removals: this.#removals.next(lineage.era),
      door: this.#doorSeal.seal(this.admissions, this.away.length),
      queues,
      secondsLeft: breakouts.closesAt && Math.max(0, Math.ceil((breakouts.closesAt - now()) / 1000)),
      rows: packRoster(rows),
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

function placesIn({ people }: Ledger): string {
  return people.flatMap(({ member, room }) => (room === MAIN_ROOM ? [] : `${member}:${room}`)).join()
}
