import { hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  ECHO_MODULUS,
  type LeaderMessage,
  MAIN_ROOM,
  NAMED_KEY_HOLDERS,
  NOTES_BYTES,
  pack,
  packRoster,
  type Removal,
  REMOVALS_PER_SNAPSHOT,
  type RosterEntry,
  type Snapshot,
  type SnapshotNote,
  toParts,
} from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import { isChair, ROOM_SECRET_BYTES, sealRoomNote, sealRooms } from '../sealed-rooms.ts'
import { ChatRelay } from './chat-relay.ts'
import { roomsRootOf, sealEntryRules } from './entry-rules.ts'
import type { Generation } from './generation.ts'
import type { LeaderParts } from './leader-parts.ts'
import { PostPublisher } from './post-publisher.ts'
import { SnapshotItemPacker } from './snapshot-item-packer.ts'
import { StateReplicator } from './state-replicator.ts'
import { signRemoval } from './statements.ts'

/** A large note that keeps finding no space holds up its queue, so it is then sent in parts. */
const MOST_TURNS_WAITED = 3
const SMALL_NOTE_BYTES = 1024

/** Decides what the leader's snapshots say, and signs, seals and sends them. */
export class SnapshotPublisher {
  counter = 0
  readonly chat: ChatRelay
  /** The latest comes last. */
  readonly removed: MemberRecord[]
  /** Whether any order of this leader's has changed someone's room. */
  movedAnyone = false
  readonly #leader: LeaderParts
  readonly #posts: PostPublisher
  readonly #packer = new SnapshotItemPacker<SnapshotNote>(NOTES_BYTES)
  /** Each leader signs every removal again, so that it outlasts the certificate of whoever ordered it. */
  readonly #signedRemovals = new Map<MemberRecord, Removal>()
  readonly #turnsWaited = new WeakMap<SnapshotNote, number>()
  #removalTurn = 0
  #leaving = false
  #replicator: StateReplicator | undefined

  constructor(leader: LeaderParts) {
    this.#leader = leader
    this.chat = new ChatRelay(
      () => leader.options.limits().chatLength,
      (seated) => leader.isChair(seated),
    )
    this.#posts = new PostPublisher(this.chat.roomKeys)
    this.removed = leader.roster.records.filter(({ removed }) => removed)
  }

  get rosterEntries(): RosterEntry[] {
    const { roster, breakouts, search, keyRotation } = this.#leader
    const { coHosts } = this.#leader.trust
    return roster.present.map(
      ({ record, seat, host, leads, bot, status, cleared, silenced, heardByAll, pair }) => ({
        member: record.member,
        coHost: coHosts.includes(record.signingKey),
        held: search?.holds(record) ?? false,
        host,
        leader: leads,
        bot,
        muted: status.muted,
        hostMuted: record.muted,
        audience: record.audience ?? false,
        silenced,
        hand: status.hand !== 0 && status.hand !== cleared.hand,
        help: status.help !== 0 && status.help !== cleared.help,
        toAll: heardByAll || (leads && breakouts.speakingToAll),
        echo: pair.counter % ECHO_MODULUS,
        room: record.roomNow,
        nextRoom: keyRotation.committedMoveOf(seat, record) ?? breakouts.nextRoomOf(record),
      }),
    )
  }

  /** The rooms that people are in or on their way to. A plan that has not been opened stays private. */
  get roomNames(): string[] {
    const { roster, breakouts, keyRotation } = this.#leader
    const inUse =
      breakouts.open ||
      roster.present.some(
        ({ seat, record }) => record.roomNow !== MAIN_ROOM || keyRotation.committedMoveOf(seat, record),
      )
    return inUse ? breakouts.names : []
  }

  get hidesRooms(): boolean {
    return this.#leader.breakouts.isPrivate && this.roomNames.length > 0
  }

  get absentKeyHolders(): { all: MemberRecord[]; named: MemberRecord[] } {
    const all = this.#leader.keyRotation.absentKeyHolders
    return { all, named: all.slice(0, NAMED_KEY_HOLDERS) }
  }

  /** Repeats what snapshots say only once, since it may have been lost with the connection. */
  reconnected(): void {
    this.#replicator = undefined
    this.chat.roomKeys.deliverAgain(this.counter + 1)
  }

  /** Tells members that the silence to come is on purpose, so that their microphones stay open. */
  publishLast(): void {
    this.#leaving = true
    this.publish({ requested: false })
  }

  /** A server passes on only so many snapshots that it has not asked for, so those carry no chat. */
  publish({ requested }: { requested: boolean }): void {
    const { keyRotation, options } = this.#leader
    const { newest } = keyRotation.generations
    if (newest && keyRotation.find(newest.keys.epoch)) options.send(this.write(newest, requested))
  }

  write(generation: Generation, requested: boolean): LeaderMessage {
    const { options, roster, breakouts, succession, keyRotation, admissions, away } = this.#leader
    const { rosterEntries: entries, roomNames, absentKeyHolders: absent, chat } = this
    const { secrets, replaced } = admissions.links
    const rules = { ...admissions.rules, away: away.length, replaced, secrets: secrets.map(hexToBytes) }
    // The leader made the key, so it holds the key even if the server has taken its seat away.
    const self = roster.findRecord(options.ownKey)
    const unseated = !roster.leader && !(self && absent.all.includes(self))
    const successors = roster.present.filter(
      ({ host, leads, welcomed }, i) => welcomed && !leads && (host || entries[i]!.coHost),
    )
    if (!this.#replicator?.isFor(successors)) this.#replicator = new StateReplicator(successors)

    const counter = ++this.counter
    chat.advance(counter, roster.present)
    chat.roomKeys.update(counter, roomNames.length > 0 ? roster.present : [], generation.keyedSeats)
    const featureFields: Pick<Snapshot, 'poll'> = Object.assign(
      {},
      ...this.#leader.features.map(({ snapshotFields }) => snapshotFields),
    )
    const entryRules = sealEntryRules(options, { ...rules, versions: this.#leader.documentVersions })
    const root = this.hidesRooms
      ? (roomsRootOf(options, options.session, { entryRules, counter }) ?? randomBytes(ROOM_SECRET_BYTES))
      : undefined
    const pairs = roster.present.map(({ pair }) => pair)
    const { roster: packedRoster = packRoster(entries), sealedRooms } = root
      ? sealRooms(root, counter, entries, pairs)
      : {}
    const notes = this.#repeatedNotes(this.#replicator, entries, root)
    const besideNotes = {
      speakers: this.#leader.speakers.published,
      posts: this.#posts.addNotes(notes, this.#leader.documents, this.#leader.knocks.posts),
      successor: this.#leader.leadOffer.successor,
      privateRooms: breakouts.isPrivate || undefined,
      sealedRooms,
    }
    const reservedBytes = pack(besideNotes).length + (featureFields.poll?.hands?.length ?? 0)
    const snapshot: Snapshot = {
      counter,
      startsAt: generation.startsAt,
      safeFrom: { ...keyRotation.generations.safeFrom },
      leaving: this.#leaving || undefined,
      clock: succession.clock,
      base: succession.base,
      rooms: roomNames.length,
      roomsOpen: breakouts.open,
      rearranged: this.movedAnyone || breakouts.arrangement > 0,
      movesDue: keyRotation.movesDue,
      absentKeyHolders: {
        count: absent.all.length + Number(unseated),
        members: absent.named.map(({ member }) => member),
      },
      removals: this.#nextRemovals(),
      entryRules,
      secondsLeft: breakouts.closesAt && Math.max(0, Math.ceil((breakouts.closesAt - options.date()) / 1000)),
      roster: packedRoster,
      ...this.#leader.featureSwitches,
      ...featureFields,
      ...besideNotes,
      notes: this.#packNotes(notes, requested ? chat.queues : [], reservedBytes),
      leaderState:
        successors.length > 0
          ? this.#replicator.nextPage(this.#leader.state, this.#leader.chairSource)
          : undefined,
    }
    const body = generation.snapshots.seal(snapshot, entries.length, options.signer)
    return { type: 'snapshot', epoch: generation.keys.epoch, body }
  }

  #packNotes(
    repeated: Map<string, SnapshotNote>,
    queues: SnapshotNote[][],
    reservedBytes: number,
  ): SnapshotNote[] {
    for (const queue of queues) {
      const [head] = queue
      if (!head || head.type === 'part') continue
      const turns = (this.#turnsWaited.get(head) ?? 0) + 1
      this.#turnsWaited.set(head, turns)
      const spaceBytes = turns > MOST_TURNS_WAITED ? SMALL_NOTE_BYTES : NOTES_BYTES - reservedBytes
      if (pack(head).length > spaceBytes)
        queue.splice(0, 1, ...toParts(head).map((part) => ({ type: 'part', part }) as const))
    }
    const notes = this.#packer.next(repeated, queues, reservedBytes)
    // The numbers of those who get a new key together would show who shares a room.
    return this.hidesRooms
      ? notes.map((note) => (note.type === 'room-key' ? { ...note, member: undefined } : note))
      : notes
  }

  /** With a `root`, only a room learns its own name, and those of the guests who are in it or on their way. */
  #repeatedNotes(
    replicator: StateReplicator,
    entries: readonly RosterEntry[],
    root: Uint8Array | undefined,
  ): Map<string, SnapshotNote> {
    const { roster, trust, features } = this.#leader
    const { charter } = trust.credentials!
    const notes = new Map([[`charter ${charter.version}`, { type: 'charter', charter }], ...replicator.notes])
    const add = (key: string, note: SnapshotNote, rooms: number[] | undefined): void => {
      if (!root || !rooms) return void notes.set(key, note)
      for (const room of new Set(rooms)) notes.set(`${key} for ${room}`, sealRoomNote(root, room, note))
    }
    this.roomNames.forEach((name, i) =>
      add(`room ${i} ${name}`, { type: 'room', room: i + 1, name }, [i + 1]),
    )
    for (const [i, seated] of roster.present.entries()) {
      const { record, seat, name, joinedAs, messageKey } = seated
      const fields = Object.assign({}, ...features.map((feature) => feature.nameFields?.(seated)))
      const note = { type: 'name', member: record.member, name, messageKey, ...fields }
      if (name !== joinedAs) note.joinedAs = joinedAs
      const entry = entries[i]!
      // The key has the seat in it, so that the name of someone who comes back is sent again at once.
      add(
        `seat ${seat} ${name} ${Object.keys(fields).join()}`,
        note,
        isChair(entry) ? undefined : [entry.room, entry.nextRoom],
      )
    }
    return notes
  }

  /**
   * Members keep these, to show to later leaders. The latest are in every snapshot, so that a server cannot
   * hide one by dropping a few snapshots. The earlier ones take turns.
   */
  #nextRemovals(): Removal[] {
    const { options, succession } = this.#leader
    const latest = this.removed.slice(1 - REMOVALS_PER_SNAPSHOT)
    const earlier = this.removed.length - latest.length
    const shown = earlier > 0 ? [this.removed[this.#removalTurn++ % earlier]!, ...latest] : latest
    return shown.map((record) => {
      const removal = this.#signedRemovals.get(record) ?? signRemoval(options, record, succession.era)
      this.#signedRemovals.set(record, removal)
      return removal
    })
  }
}
