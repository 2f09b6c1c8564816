import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import {
  type ChairState,
  HIDDEN_ROOM,
  isLater,
  type LeaderStateEntry,
  LeaderStatePage,
  LIMITS,
  type LogicalClock,
  MAIN_ROOM,
  SERVER_LIMITS,
  type Snapshot,
  type SpeakersSnapshot,
  t,
  unpackRoster,
  type WaitingPerson,
} from '@sotto/protocol'
import type { ChairSource } from '../chair-source.ts'
import { withRoomsOfRoll } from '../documents.ts'
import {
  clampClock,
  clampEpoch,
  clockOf,
  type InviteLinks,
  type LeaderState,
  type MemberRecord,
  mergeLinks,
  replicationKeyOf,
} from '../leader-state.ts'
import type { PairChannel } from '../pair-channel.ts'
import { DocumentReplica } from './document-replica.ts'

/** No honest leader knows more people. Without a bound, an altered one could fill this client's storage. */
const MOST_PEOPLE = LIMITS.absent + SERVER_LIMITS.people.most

interface Reader {
  member: number
  pair: PairChannel
  epoch: number
  /** Whether this is a co-host, under the host's lead. */
  hostLeads?: boolean
  date: number
}

/** The host's or a co-host's copy of the leader's state, built from the pages that snapshots carry. */
export class StateReplica {
  /** Whether this is a full copy of the current leader's state. */
  complete = false
  #rest: Omit<LeaderState, 'people'> | undefined
  #links: Pick<LeaderState, 'links' | 'permit'> | undefined
  #entryRulesKey: LeaderState['doorKey']
  readonly #people: Map<string, MemberRecord>
  readonly #roomNames: string[]
  readonly #ownRoomNames: readonly string[]
  readonly #documents: DocumentReplica
  #chair: ChairState = { tickets: [], waitingCount: 0, knocks: [] }
  #waiting = new Map<number, WaitingPerson>()
  #secret: Uint8Array = new Uint8Array()
  /** The signing keys listed in pages under the current secret, and whether each was listed as removed. */
  readonly #listed = new Map<string, boolean>()
  #mayLackDecisions = false
  /** The clock that this client led with, until a snapshot shows what the next leader began from. */
  #ownClock: LogicalClock | undefined

  /** The state is `incomplete` if the next leader began from before `ownClock`, and so lost changes. */
  static afterLeading(state: LeaderState, ownClock: LogicalClock | undefined): StateReplica {
    const replica = new StateReplica(state)
    replica.#mayLackDecisions = state.incomplete ?? false
    replica.#ownClock = ownClock
    return replica
  }

  constructor(initial: LeaderState | undefined) {
    this.#rest = initial
    this.#links = initial && { links: initial.links, permit: initial.permit }
    this.#entryRulesKey = initial?.doorKey
    this.#people = new Map(initial?.people.map((person) => [person.signingKey, { ...person }]))
    this.#ownRoomNames = initial?.breakouts.names ?? []
    this.#roomNames = [...this.#ownRoomNames]
    this.#documents = new DocumentReplica(initial ?? {}, this.#roomNames)
  }

  get hasDocuments(): boolean {
    return this.#documents.isCurrent
  }

  /** Undefined until there has been one full copy. */
  get state(): LeaderState | undefined {
    if (!this.#rest) return undefined
    const { breakouts } = this.#rest
    const rooms = breakouts.names.length
    const existing = (room: number): number => (room <= rooms ? room : MAIN_ROOM)
    const people = [...this.#people.values()].map((person) => ({
      ...person,
      room: existing(person.room),
      roomNow: existing(person.roomNow),
    }))
    const written = this.#documents.forRooms(breakouts.names)
    const names = withRoomsOfRoll(breakouts.names, this.#documents.newerRoll, this.#ownRoomNames)
    const lacksDocuments =
      this.#documents.hasConflict ||
      (this.complete && (!this.hasDocuments || written.documents !== this.#documents.documents))
    return {
      ...this.#rest,
      ...written,
      breakouts: { ...breakouts, names },
      people,
      ...((this.#mayLackDecisions || lacksDocuments) && { incomplete: true }),
    }
  }

  get chairSource(): ChairSource | undefined {
    const { state } = this
    const { tickets, ...chair } = this.#chair
    const waiting = tickets.flatMap((ticket) => this.#waiting.get(ticket) ?? [])
    return (
      state && {
        ...chair,
        waiting,
        documents: this.#documents.inForce,
        breakouts: this.#rest!.breakouts,
        records: state.people,
      }
    )
  }

  handleSnapshot(snapshot: Snapshot, reader: Reader): void {
    const own = this.#ownClock
    this.#mayLackDecisions ||=
      own !== undefined && own[0] !== snapshot.clock[0] && isLater(own, snapshot.base)
    this.#ownClock = undefined

    const page = this.#openPage(snapshot, reader)
    if (!page) return
    this.#documents.setLeadersVersions(page.versions, reader.hostLeads ?? false, reader.date)
    for (const entry of page.entries) this.#applyEntry(entry)
    // A move that is being carried out is shown in place of a later order, which the pages have.
    this.#applyRoster(snapshot, page.open && !(snapshot.movesDue && page.whole))
    this.complete ||= page.whole
    if (!this.#links || !(this.#rest || this.complete)) return

    const missedRemoval = this.complete && this.#dropUnlisted()
    const { secondsLeft, speakers } = snapshot
    const [held, received] = [clockOf(this.#rest), clampClock(snapshot.clock, reader.date)]
    this.#rest = {
      ...this.#links,
      // Until the pages have caught up, the copy keeps its old clock, so that handovers can fill it in.
      clock: page.whole && isLater(received, held) ? received : held,
      base: page.whole ? undefined : this.#rest?.base,
      // Removals up to the ended era are void, so an altered leader must not be able to name a future one.
      endedEra: Math.max(this.#rest?.endedEra ?? 0, Math.min(page.endedEra, received[0] - 1)),
      doorKey: this.#entryRulesKey,
      // A removal turns the waiting room on, since that person could come back under a new key.
      waitingRoom: page.waitingRoom || missedRemoval,
      muteOnEntry: page.muteOnEntry,
      audienceOnEntry: page.audienceOnEntry,
      lines: snapshot.lines,
      locked: page.locked,
      privateRooms: snapshot.privateRooms,
      speakers: speakers && {
        queue: speakers.queue,
        turn: this.#turnIn(speakers, reader.date),
        limitSeconds: speakers.limitSeconds,
      },
      breakouts: {
        names: Array.from(
          { length: page.rooms },
          (_, i) => this.#roomNames[i] ?? t('Room {number}', { number: i + 1 }),
        ),
        open: page.open && page.rooms > 0,
        closesAt: secondsLeft === undefined ? undefined : reader.date + 1000 * secondsLeft,
      },
      lastEpoch: Math.max(clampEpoch(reader.epoch), this.#rest?.lastEpoch ?? 0),
    }
    this.#documents.setLeadersRooms(this.#rest.breakouts.names)
  }

  #turnIn(
    { speaker, secondsUsed = 0, wasMuted = false }: SpeakersSnapshot,
    date: number,
  ): NonNullable<LeaderState['speakers']>['turn'] {
    if (speaker === undefined) return undefined
    const held = this.#rest?.speakers?.turn
    return {
      member: speaker,
      calledAt: held?.member === speaker ? held.calledAt : date - 1000 * secondsUsed,
      wasMuted,
    }
  }

  /** A new secret means that the leader has started sending the state from the beginning. */
  #openPage({ notes, leaderState }: Snapshot, { member, pair }: Reader): LeaderStatePage | undefined {
    const delivery = notes.find((note) => note.type === 'leader-state-key' && note.member === member)
    const secret = delivery && 'body' in delivery ? pair.openGroupKey('state', delivery.body) : undefined
    if (secret && !equalBytes(secret, this.#secret)) {
      this.#secret = secret
      this.#listed.clear()
      this.#waiting.clear()
      this.#documents.restart()
      this.complete = false
    }
    if (!leaderState || this.#secret.length === 0) return undefined
    return replicationKeyOf(this.#secret).open(LeaderStatePage, leaderState)
  }

  /** No entry can undo a removal, or bring back a link that was replaced. */
  #applyEntry(entry: LeaderStateEntry): void {
    if (entry[0] === 'room') {
      this.#roomNames[entry[1] - 1] = entry[2]
    } else if (entry[0] === 'link') {
      const [, replaced, secrets, permit] = entry
      const received: InviteLinks = { secrets: secrets.map(bytesToHex), replaced }
      this.#links = {
        links: mergeLinks(received, this.#links?.links ?? received),
        permit: permit ? bytesToHex(permit) : this.#links?.permit,
      }
    } else if (entry[0] === 'entry-rules-key') {
      this.#entryRulesKey = { version: entry[1], secret: bytesToHex(entry[2]) }
    } else if (entry[0] === 'document') {
      this.#documents.addPart(entry[1], entry[2])
    } else if (entry[0] === 'chair') {
      this.#chair = entry[1]
      this.#waiting = new Map([...this.#waiting].filter(([ticket]) => this.#chair.tickets.includes(ticket)))
    } else if (entry[0] === 'waiting') {
      if (this.#chair.tickets.includes(entry[1].ticket)) this.#waiting.set(entry[1].ticket, entry[1])
    } else {
      const [member, key, hash, room, roomNow, muted, listens, listedAsRemoved, alias, pass] = entry
      const signingKey = bytesToHex(key)
      const removed = listedAsRemoved || (this.#people.get(signingKey)?.removed ?? false)
      // The leader has given this number to someone new. A removal that it has not heard of stays.
      for (const other of this.#people.values()) {
        const outdated = other.member === member && other.signingKey !== signingKey
        if (outdated && (!other.removed || this.#listed.has(other.signingKey))) this.#forget(other)
      }
      const [nameHash, audience] = [hash ? bytesToHex(hash) : undefined, listens || undefined]
      this.#people.set(signingKey, {
        signingKey,
        member,
        nameHash,
        muted,
        room,
        roomNow,
        removed,
        audience,
        alias: alias ?? undefined,
        pass: pass ?? undefined,
      })
      this.#listed.set(signingKey, listedAsRemoved)
      if (this.#people.size > MOST_PEOPLE) this.#forget(this.#people.values().next().value!)
    }
  }

  /** After a change for many people the pages lag behind, while a snapshot's roster is always current. */
  #applyRoster({ roster }: Snapshot, showsPlan: boolean): void {
    const byMember = new Map(unpackRoster(roster).map((entry) => [entry.member, entry]))
    for (const person of this.#people.values()) {
      const entry = this.#listed.has(person.signingKey) ? byMember.get(person.member) : undefined
      if (!entry) continue
      person.muted = entry.hostMuted
      person.audience = entry.audience || undefined
      if (entry.room === HIDDEN_ROOM) continue
      person.roomNow = entry.room
      if (showsPlan) person.room = entry.nextRoom
    }
  }

  /** Forgets those not listed, unless they were removed. Returns whether the leader lacks a removal. */
  #dropUnlisted(): boolean {
    const people = [...this.#people.values()]
    for (const person of people)
      if (!person.removed && !this.#listed.has(person.signingKey)) this.#forget(person)
    return people.some(({ removed, signingKey }) => removed && !this.#listed.get(signingKey))
  }

  #forget({ signingKey }: MemberRecord): void {
    this.#people.delete(signingKey)
    this.#listed.delete(signingKey)
  }
}
