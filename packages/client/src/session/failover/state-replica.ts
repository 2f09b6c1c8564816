import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import {
  isLater,
  type LeaderStateEntry,
  LeaderStatePage,
  LIMITS,
  MAIN_ROOM,
  SERVER_LIMITS,
  type Snapshot,
  unpackRoster,
} from '@sotto/protocol'
import {
  type MemberRecord,
  replicationKeyOf,
  clockOf,
  clampClock,
  clampEpoch,
  type LeaderState,
  type InviteLinks,
  mergeLinks,
} from '../leader-state.ts'
import type { PairChannel } from '../pair-channel.ts'

/** More than an honest leader can know. */
const MOST_PEOPLE = LIMITS.absent + SERVER_LIMITS.people.most

interface Reader {
  member: number
  pair: PairChannel
  epoch: number
  now: number
  date: number
}

/** Keeps a copy of the leader's ledger, from the pages in its snapshots. */
export class StateReplica {
  /** Whether the copy is of the present leader's ledger, and all of it. */
  complete = false
  #rest: Omit<LeaderState, 'people'> | undefined
  #links: Pick<LeaderState, 'links' | 'permit'> | undefined
  #doorKey: LeaderState['doorKey']
  readonly #people: Map<string, MemberRecord>
  readonly #names: string[]
  #secret: Uint8Array = new Uint8Array()
  /** Those whom the leader has named under the present key, and whether as removed. */
  readonly #told = new Map<string, boolean>()

  constructor(kept: LeaderState | undefined) {
    this.#rest = kept
    this.#links = kept && { links: kept.links, permit: kept.permit }
    this.#doorKey = kept?.doorKey
    this.#people = new Map(kept?.people.map((person) => [person.signingKey, { ...person }]))
    this.#names = [...(kept?.breakouts.names ?? [])]
  }

  /** Nothing until there has been a whole copy. */
  get state(): LeaderState | undefined {
    if (!this.#rest) return undefined
    const rooms = this.#rest.breakouts.names.length
    const existing = (room: number): number => (room <= rooms ? room : MAIN_ROOM)
    const people = [...this.#people.values()].map((person) => ({
      ...person,
      room: existing(person.room),
      roomNow: existing(person.roomNow),
    }))
    return { ...this.#rest, people }
  }

  handleSnapshot(snapshot: Snapshot, { member, pair, epoch, now, date }: Reader): void {
    const delivery = snapshot.notes.find((note) => note.type === 'leader-state-key' && note.member === member)
    const secret = delivery && 'body' in delivery ? pair.openGroupKey('ledger', delivery.body) : undefined
    if (secret && !equalBytes(secret, this.#secret)) {
      this.#secret = secret
      this.#told.clear()
      this.complete = false
    }
    if (!snapshot.leaderState || this.#secret.length === 0) return
    const page = replicationKeyOf(this.#secret).open(LeaderStatePage, snapshot.leaderState)
    if (!page) return

    for (const entry of page.entries) this.#enter(entry)
    this.#followRows(snapshot, page.open)
    this.complete ||= page.whole
    if (!this.#links || !(this.#rest || this.complete)) return
    const forgotten = this.complete && this.#dropTheUntold()
    const { secondsLeft } = snapshot
    const [own, told] = [clockOf(this.#rest ?? {}), clampClock(snapshot.clock, date)]
    this.#rest = {
      ...this.#links,
      // While changes are still to be told, the copy counts as old, and members' snapshots can fill it in.
      clock: page.whole && isLater(told, own) ? told : own,
      base: page.whole ? undefined : this.#rest?.base,
      endedEra: Math.max(this.#rest?.endedEra ?? 0, Math.min(page.endedEra, told[0] - 1)),
      doorKey: this.#doorKey,
      waitingRoom: page.waitingRoom || forgotten,
      muteOnEntry: page.muteOnEntry,
      audienceOnEntry: page.audienceOnEntry,
      lines: snapshot.lines,
      locked: page.locked,
      breakouts: {
        names: Array.from({ length: page.rooms }, (_, i) => this.#names[i] ?? `Room ${i + 1}`),
        open: page.open && page.rooms > 0,
        closesAt: secondsLeft === undefined ? undefined : now + 1000 * secondsLeft,
      },
      lastEpoch: Math.max(clampEpoch(epoch), this.#rest?.lastEpoch ?? 0),
    }
  }

  #enter(entry: LeaderStateEntry): void {
    if (entry[0] === 'room') {
      this.#names[entry[1] - 1] = entry[2]
    } else if (entry[0] === 'link') {
      const [, replaced, secrets, permit] = entry
      const told: InviteLinks = { secrets: secrets.map(bytesToHex), replaced }
      this.#links = {
        links: mergeLinks(told, this.#links?.links ?? told),
        permit: permit ? bytesToHex(permit) : this.#links?.permit,
      }
    } else if (entry[0] === 'entry-rules-key') {
      this.#doorKey = { version: entry[1], secret: bytesToHex(entry[2]) }
    } else {
      const [member, key, hash, room, roomNow, muted, listens, toldRemoved] = entry
      const signingKey = bytesToHex(key)
      const removed = toldRemoved || (this.#people.get(signingKey)?.removed ?? false)
      for (const other of this.#people.values()) {
        const outdated = other.member === member && other.signingKey !== signingKey
        if (outdated && (!other.removed || this.#told.has(other.signingKey))) this.#forget(other)
      }
      const [nameHash, audience] = [hash ? bytesToHex(hash) : undefined, listens || undefined]
      this.#people.set(signingKey, { signingKey, member, nameHash, muted, room, roomNow, removed, audience })
      this.#told.set(signingKey, toldRemoved)
      if (this.#people.size > MOST_PEOPLE) this.#forget(this.#people.values().next().value!)
    }
  }

  /** The rows are never behind, as the pages are after a change for many people. */
  #followRows({ roster: rows }: Snapshot, open: boolean): void {
    const byMember = new Map(unpackRoster(rows).map((row) => [row.member, row]))
    for (const person of this.#people.values()) {
      const row = this.#told.has(person.signingKey) ? byMember.get(person.member) : undefined
      if (!row) continue
      person.muted = row.hostMuted
      person.audience = row.audience || undefined
      person.roomNow = row.room
      if (open) person.room = row.nextRoom
    }
  }

  /** A removal stays even if this leader never heard of it. Gives whether there is one like that. */
  #dropTheUntold(): boolean {
    const people = [...this.#people.values()]
    for (const person of people)
      if (!person.removed && !this.#told.has(person.signingKey)) this.#forget(person)
    return people.some(({ removed, signingKey }) => removed && !this.#told.get(signingKey))
  }

  #forget({ signingKey }: MemberRecord): void {
    this.#people.delete(signingKey)
    this.#told.delete(signingKey)
  }
}
