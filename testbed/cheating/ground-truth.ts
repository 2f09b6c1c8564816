import {
  MemberDirectory,
  PairChannel,
  Roster,
  SnapshotChannel,
  SnapshotPublisher,
} from '@sotto/client/testing'
import type { KeyDelivery, Snapshot } from '@sotto/protocol'
import { patch, together, type Undo } from '../patch.ts'
import { keyIdOf } from '../simulation/plaintext-suite.ts'
import type { SimulatedPerson } from '../simulation/simulated-person.ts'
import { currentTab, type SimulatedTab } from '../simulation/simulated-tab.ts'
import { type Decisions, decisionsAt } from './decisions.ts'

/** A counter that orders admissions and snapshots, even those of the same instant. */
export type Moment = number

/** One welcome of one person. Someone who rejoins has several. */
export interface Admission {
  person: SimulatedPerson
  member: number
  moment: Moment
  /** The chat keys that were sealed for them. */
  chatKeys: KeyDelivery['chat'][]
  roomKeys: Uint8Array[]
}

/** One generation of keys. */
export interface AudioKey {
  number: number
  maker: SimulatedTab
  /** Everyone for whom it was sealed, received or not. A cheating server can pass it on at any time. */
  holders: Set<Admission>
}

/** A snapshot, as its leader wrote it. */
export interface PublishedSnapshot {
  leader: SimulatedTab
  key: AudioKey
  at: number
  moment: Moment
  decisions: Decisions
  snapshot: Snapshot
}

export interface GroundTruthOptions {
  people: readonly SimulatedPerson[]
  now(): number
  keyDelivered(key: AudioKey, admission: Admission, delivery: KeyDelivery): void
  published(published: PublishedSnapshot): void
  accepted(tab: SimulatedTab, published: PublishedSnapshot): void
}

/**
 * Records what really happened, for the checks to compare with the screens: who was given each key, and what
 * each leader had decided at each snapshot.
 */
export class GroundTruth {
  /** The last snapshot that each tab has accepted, and the last that each has written. */
  readonly read = new Map<SimulatedTab, PublishedSnapshot>()
  readonly written = new Map<SimulatedTab, PublishedSnapshot>()
  readonly keysByCode = new Map<string, AudioKey>()
  readonly #options: GroundTruthOptions
  readonly #keys = new Map<string, AudioKey>()
  readonly #admissions = new Map<PairChannel, Admission>()
  readonly #appointed = new Set<SimulatedPerson>()
  readonly #revoked = new Set<SimulatedPerson>()
  #moment = 0

  constructor(options: GroundTruthOptions) {
    this.#options = options
  }

  nextMoment(): Moment {
    return ++this.#moment
  }

  /** Takes the bytes of a key or of a frame. */
  keyOf(bytes: Uint8Array, generation: number | undefined): AudioKey {
    const name = `${keyIdOf(bytes)} ${generation}`
    if (!this.#keys.has(name))
      this.#keys.set(name, { number: this.#keys.size + 1, maker: currentTab(), holders: new Set() })
    return this.#keys.get(name)!
  }

  /** A revoked co-host's removals stop counting. Otherwise they could go on removing anybody. */
  knowsRemoved({ removals }: SimulatedTab, person: SimulatedPerson): boolean {
    return removals.some((removal) => removal.person === person && !this.#revoked.has(removal.signedBy))
  }

  /** A person keeps the keys from all of their admissions. */
  admissionsOf(person: SimulatedPerson): Admission[] {
    return [...this.#admissions.values()].filter((admission) => admission.person === person)
  }

  /** Patches the client to report to this object. No patch changes what the client does. */
  install(): Undo {
    const nameOf = ({ securityCode }: SnapshotChannel, { counter }: Snapshot): string =>
      `${securityCode} ${counter}`
    const byName = new Map<string, PublishedSnapshot>()
    const opened = new WeakMap<Snapshot, PublishedSnapshot>()
    const admissions = this.#admissions
    const [recordDelivery, publish] = [this.#recordDelivery.bind(this), this.#publish.bind(this)]
    return together(
      patch(Roster.prototype, 'seat', (seat, seated) => {
        const person = this.#options.people.find(({ signingKey }) => signingKey === seated.record.signingKey)!
        this.#admissions.set(seated.pair, {
          person,
          member: seated.record.member,
          moment: this.nextMoment(),
          chatKeys: [],
          roomKeys: [],
        })
        return seat(seated)
      }),
      patch(PairChannel.prototype, 'sealKeys', function (sealKeys, keys) {
        recordDelivery(admissions.get(this)!, keys)
        return sealKeys(keys)
      }),
      patch(PairChannel.prototype, 'sealGroupKey', function (sealGroupKey, group, key) {
        if (group === 'room') admissions.get(this)!.roomKeys.push(key)
        return sealGroupKey(group, key)
      }),
      patch(SnapshotPublisher.prototype, 'write', (write, generation, ...rest) => {
        const { snapshots, keys } = generation
        this.keysByCode.set(snapshots.securityCode, this.keyOf(keys.audioKey, keys.generation))
        return write(generation, ...rest)
      }),
      patch(SnapshotChannel.prototype, 'seal', function (seal, snapshot, ...rest) {
        byName.set(nameOf(this, snapshot), publish(this, snapshot))
        return seal(snapshot, ...rest)
      }),
      patch(SnapshotChannel.prototype, 'open', function (original, body) {
        const result = original(body)
        if (result) opened.set(result.snapshot, byName.get(nameOf(this, result.snapshot))!)
        return result
      }),
      patch(MemberDirectory.prototype, 'update', (update, snapshot, ...rest) => {
        this.#accept(currentTab(), opened.get(snapshot)!)
        return update(snapshot, ...rest)
      }),
    )
  }

  #recordDelivery(admission: Admission, delivery: KeyDelivery): void {
    const key = this.keyOf(delivery.audioKey, delivery.generation)
    key.holders.add(admission)
    admission.chatKeys.push(delivery.chat)
    this.#options.keyDelivered(key, admission, delivery)
  }

  #publish({ securityCode }: SnapshotChannel, snapshot: Snapshot): PublishedSnapshot {
    const leader = currentTab()
    const published = {
      leader,
      key: this.keysByCode.get(securityCode)!,
      at: this.#options.now(),
      moment: this.nextMoment(),
      decisions: decisionsAt(leader, this.#options.people),
      snapshot,
    }
    this.written.set(leader, published)
    this.#noteRemovals(leader, leader.person, ({ name }) => published.decisions.get(`${name} removed`))
    if (leader.person.isHost) this.#noteRevocations(snapshot)
    this.#options.published(published)
    return published
  }

  #accept(tab: SimulatedTab, published: PublishedSnapshot): void {
    this.read.set(tab, published)
    this.#noteRemovals(tab, published.leader.person, (person) =>
      published.snapshot.removals.some(({ key }) => person.hasKey(key)),
    )
    this.#options.accepted(tab, published)
  }

  #noteRemovals(
    { removals }: SimulatedTab,
    signedBy: SimulatedPerson,
    isRemoved: (person: SimulatedPerson) => unknown,
  ): void {
    for (const person of this.#options.people.filter(isRemoved))
      if (!removals.some((known) => known.person === person && known.signedBy === signedBy))
        removals.push({ person, signedBy })
  }

  #noteRevocations({ notes }: Snapshot): void {
    const charter = notes.find((note) => note.type === 'charter')?.charter
    if (!charter) return
    for (const person of this.#options.people) {
      if (charter.coHosts.some(({ key }) => person.hasKey(key))) this.#appointed.add(person)
      else if (this.#appointed.has(person)) this.#revoked.add(person)
    }
  }
}
