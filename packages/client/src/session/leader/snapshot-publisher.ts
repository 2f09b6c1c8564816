import {
  type AnnouncedLimits,
  type LeaderMessage,
  MAIN_ROOM,
  NAMED_KEY_HOLDERS,
  packRoster,
  type RosterEntry,
  type Signer,
} from '@sotto/protocol'
import type { LeaderState, MemberRecord } from '../leader-state.ts'
import { ChatRelay } from './chat-relay.ts'
import { repeatedNotes, rosterEntryOf } from './describe.ts'
import { EntryRulesCipher } from './entry-rules-cipher.ts'
import type { LeaderParts } from './leader-parts.ts'
import { RemovalNotices } from './removal-notices.ts'
import { SnapshotWriter } from './snapshot-writer.ts'

export interface SnapshotPublisherOptions {
  meeting: Uint8Array
  initialState: LeaderState
  /** The meeting's key for the host, and their own key for a co-host. */
  signer: Signer
  /** The key under which the leader is on the roster. */
  ownKey: Uint8Array
  limits: () => AnnouncedLimits
  now: () => number
  send: (message: LeaderMessage) => void
}

/** Decides what the leader's snapshots say, and sends them. */
export class SnapshotPublisher {
  readonly chat: ChatRelay
  readonly removals: RemovalNotices
  readonly entryRulesCipher: EntryRulesCipher
  /** Whether any order of this leader's has changed someone's room. */
  movedAnyone = false
  readonly #leader: LeaderParts
  readonly #options: SnapshotPublisherOptions
  readonly #writer: SnapshotWriter

  constructor(leader: LeaderParts, options: SnapshotPublisherOptions) {
    this.#leader = leader
    this.#options = options
    this.#writer = new SnapshotWriter(options.signer)
    this.chat = new ChatRelay(() => options.limits().chatLength)
    this.removals = new RemovalNotices(options, leader.roster.records)
    this.entryRulesCipher = new EntryRulesCipher(leader.trust, options.initialState.doorKey)
  }

  /** The counter of the last snapshot. */
  get counter(): number {
    return this.#writer.counter
  }

  get rosterEntries(): RosterEntry[] {
    const { roster, breakouts, search } = this.#leader
    const { coHosts } = this.#leader.trust
    return roster.present.map((seated) =>
      rosterEntryOf(seated, breakouts, {
        coHost: coHosts.includes(seated.record.signingKey),
        held: search?.holds(seated.record) ?? false,
      }),
    )
  }

  /** The rooms that people are in or on their way to. A plan that has not been opened stays private. */
  get roomNames(): string[] {
    const { roster, breakouts } = this.#leader
    const inUse = breakouts.open || roster.present.some(({ record }) => record.roomNow !== MAIN_ROOM)
    return inUse ? breakouts.names : []
  }

  /** Those who have left and still hold the newest key. Only the first few are `named`. */
  get absentKeyHolders(): { all: MemberRecord[]; named: MemberRecord[] } {
    const all = this.#leader.keyRotation.absentKeyHolders
    return { all, named: all.slice(0, NAMED_KEY_HOLDERS) }
  }

  /** Repeats what snapshots say only once, since it may have been lost with the connection. */
  reconnected(): void {
    this.#writer.restartReplication()
    this.chat.roomKeys.deliverAgain(this.counter + 1)
  }

  /** A server passes on only so many snapshots that it has not asked for, so those carry no chat. */
  publish({ requested }: { requested: boolean }): void {
    const { ownKey, now, send } = this.#options
    const { roster, breakouts, trust, succession, keyRotation, admissions, features } = this.#leader
    const epoch = keyRotation.newest
    if (!epoch) return
    const { rosterEntries: entries, roomNames, absentKeyHolders: absent, chat } = this
    // The leader made the key, so it holds the key even if the server has taken its seat away.
    const self = roster.findRecord(ownKey)
    const unseated = !roster.leader && !(self && absent.all.includes(self))
    chat.ratchet.advance(this.counter + 1)
    chat.roomKeys.update(this.counter + 1, roomNames.length > 0 ? roster.present : [], epoch.keyedSeats)
    const snapshot = this.#writer.write(epoch, {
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
      removals: this.removals.next(succession.era),
      entryRules: this.entryRulesCipher.seal(admissions, this.#leader.away.length),
      queues: requested ? chat.queues : [],
      secondsLeft: breakouts.closesAt && Math.max(0, Math.ceil((breakouts.closesAt - now()) / 1000)),
      roster: packRoster(entries),
      ...this.#leader.featureSwitches,
      people: entries.length,
      charter: trust.credentials!.charter,
      notes: repeatedNotes(roster.present, roomNames, features),
      successors: roster.present.filter(
        ({ host, leads, welcomed }, i) => welcomed && !leads && (host || entries[i]!.coHost),
      ),
      leaderState: () => this.#leader.state,
    })
    send(snapshot)
  }
}
