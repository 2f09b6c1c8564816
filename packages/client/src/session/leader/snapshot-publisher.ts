import { hexToBytes } from '@noble/curves/utils.js'
import {
  ECHO_MODULUS,
  type LeaderMessage,
  MAIN_ROOM,
  NAMED_KEY_HOLDERS,
  NOTES_BYTES,
  packRoster,
  type Removal,
  REMOVALS_PER_SNAPSHOT,
  type RosterEntry,
  type Snapshot,
  type SnapshotNote,
} from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import { ChatRelay } from './chat-relay.ts'
import { sealEntryRules } from './entry-rules.ts'
import type { Generation } from './generation.ts'
import type { LeaderParts } from './leader-parts.ts'
import { SnapshotItemPacker } from './snapshot-item-packer.ts'
import { StateReplicator } from './state-replicator.ts'
import { signRemoval } from './statements.ts'

/** Decides what the leader's snapshots say, and signs, seals and sends them. */
export class SnapshotPublisher {
  counter = 0
  readonly chat: ChatRelay
  /** The latest comes last. */
  readonly removed: MemberRecord[]
  /** Whether any order of this leader's has changed someone's room. */
  movedAnyone = false
  readonly #leader: LeaderParts
  readonly #packer = new SnapshotItemPacker<SnapshotNote>(NOTES_BYTES)
  /** Each leader signs every removal again, so that it outlasts the certificate of whoever ordered it. */
  readonly #signedRemovals = new Map<MemberRecord, Removal>()
  #removalTurn = 0
  #leaving = false
  #replicator: StateReplicator | undefined

  constructor(leader: LeaderParts) {
    this.#leader = leader
    this.chat = new ChatRelay(() => leader.options.limits().chatLength)
    this.removed = leader.roster.records.filter(({ removed }) => removed)
  }

  get rosterEntries(): RosterEntry[] {
    const { roster, breakouts, search } = this.#leader
    const { coHosts } = this.#leader.trust
    return roster.present.map(
      ({ record, host, leads, bot, status, cleared, silenced, heardByAll, pair }) => ({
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
        nextRoom: breakouts.nextRoomOf(record),
      }),
    )
  }

  /** The rooms that people are in or on their way to. A plan that has not been opened stays private. */
  get roomNames(): string[] {
    const { roster, breakouts } = this.#leader
    const inUse = breakouts.open || roster.present.some(({ record }) => record.roomNow !== MAIN_ROOM)
    return inUse ? breakouts.names : []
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
    chat.ratchet.advance(counter)
    chat.roomKeys.update(counter, roomNames.length > 0 ? roster.present : [], generation.keyedSeats)
    const featureFields: Pick<Snapshot, 'poll'> = Object.assign(
      {},
      ...this.#leader.features.map(({ snapshotFields }) => snapshotFields),
    )
    const notes = this.#repeatedNotes(this.#replicator)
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
      entryRules: sealEntryRules(options, rules),
      secondsLeft: breakouts.closesAt && Math.max(0, Math.ceil((breakouts.closesAt - options.date()) / 1000)),
      roster: packRoster(entries),
      ...this.#leader.featureSwitches,
      ...featureFields,
      notes: this.#packer.next(notes, requested ? chat.queues : [], featureFields.poll?.hands?.length),
      leaderState: successors.length > 0 ? this.#replicator.nextPage(this.#leader.state) : undefined,
    }
    const body = generation.snapshots.seal(snapshot, entries.length, options.signer)
    return { type: 'snapshot', epoch: generation.keys.epoch, body }
  }

  #repeatedNotes(replicator: StateReplicator): Map<string, SnapshotNote> {
    const { roster, trust, features } = this.#leader
    const { charter } = trust.credentials!
    const notes = new Map([[`charter ${charter.version}`, { type: 'charter', charter }], ...replicator.notes])
    this.roomNames.forEach((name, i) => notes.set(`room ${i} ${name}`, { type: 'room', room: i + 1, name }))
    for (const seated of roster.present) {
      const fields = Object.assign({}, ...features.map((feature) => feature.nameFields?.(seated)))
      const note = { type: 'name', member: seated.record.member, name: seated.name, ...fields }
      // The key has the seat in it, so that the name of someone who comes back is sent again at once.
      notes.set(`seat ${seated.seat} ${Object.keys(fields).join()}`, note)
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
