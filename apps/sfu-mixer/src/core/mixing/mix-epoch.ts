import type { Mask, SeatMasks } from '@sotto/he-wasm/mixer'
import { MaskKind, type MaskRefusal, KEYS_SEAT, type RoomSlots, UploadKind } from '@sotto/protocol'
import type { MaskStore } from './mask-store.ts'
import { MaskUpdate, type UpdateHeader } from './mask-update.ts'

/** The masks of one kind. An update is staged while it is uploaded, then committed, then applied. */
interface MaskTrack {
  readonly active: Map<number, Mask[]>
  appliedVersion: number
  lastVersion: number
  staged?: MaskUpdate
  committed?: MaskUpdate
  /** The tick at which `committed` applies. In a cluster it is Infinity until every node has its part. */
  dueAt: number
}

type UpdateId = Pick<UpdateHeader, 'kind' | 'version'>

/** A leader announces few at a time. */
const MAX_ANNOUNCED_GENERATIONS = 8

const newTrack = (): MaskTrack => ({ active: new Map(), appliedVersion: 0, lastVersion: 0, dueAt: 0 })

/** What all nodes of a meeting must agree on before they add up their sums. */
export interface EpochState {
  number: number
  /** Identifies the leader who opened it. Two leaders in a partition may use the same epoch number. */
  sessionTag: number
  generation: number
  /** The applied version of each kind of mask. */
  versions: number[]
  roomSlots: RoomSlots
}

/** The mixer's side of an epoch, the lifetime of one audio key: who was sent the key, and their masks. */
export class MixEpoch {
  readonly number: number
  readonly sessionTag: number
  readonly seats = new Set<number>()
  roomSlots: RoomSlots
  /** Only frames of this generation are mixed. */
  generation: number
  #announced: { generation: number; tick: number }[] = []
  /** For each seat, the first generation whose keys it was sent. */
  readonly #keyedFrom = new Map<number, number>()
  readonly #store: MaskStore
  readonly #tracks: Record<UploadKind, MaskTrack> = {
    live: newTrack(),
    rooms: newTrack(),
    all: newTrack(),
    keys: newTrack(),
  }

  constructor({ number, sessionTag, generation, versions, roomSlots }: EpochState, store: MaskStore) {
    this.number = number
    this.sessionTag = sessionTag
    this.roomSlots = roomSlots
    this.generation = generation
    for (const [i, kind] of MaskKind.options.entries())
      this.#tracks[kind].appliedVersion = this.#tracks[kind].lastVersion = versions[i] ?? 0
    this.#store = store
  }

  get keys(): Mask | undefined {
    return this.#tracks.keys.active.get(KEYS_SEAT)?.[0]
  }

  stateAt(tick: number): EpochState {
    const due = (kind: MaskKind): UpdateHeader | undefined => this.#dueBy(kind, tick)?.header
    return {
      number: this.number,
      sessionTag: this.sessionTag,
      generation: this.#generationAt(tick),
      versions: MaskKind.options.map((kind) => due(kind)?.version ?? this.#tracks[kind].appliedVersion),
      roomSlots: due('rooms')?.roomSlots ?? this.roomSlots,
    }
  }

  /** Without a generation, the seat may be given masks, and is not yet mixed. */
  addSeat(seat: number, generation = Infinity): void {
    this.seats.add(seat)
    this.#keyedFrom.set(seat, Math.min(generation, this.#keyedFrom.get(seat) ?? Infinity))
  }

  /** Whether the seat has the keys in force, and the mixer its own. */
  isKeyed(seat: number): boolean {
    return (
      this.generation >= (this.#keyedFrom.get(seat) ?? Infinity) && !(this.#store.needsKeys && !this.keys)
    )
  }

  /** Generations only rise, so one that is announced again changes nothing. */
  announceGeneration(generation: number, tick: number): void {
    if (generation <= this.#generationAt(Infinity)) return
    this.#announced = [...this.#announced, { generation, tick }].slice(-MAX_ANNOUNCED_GENERATIONS)
  }

  /** Returns undefined for a seat that lacks the key or a mask. Such a seat neither hears nor is heard. */
  masksOf(seat: number): SeatMasks | undefined {
    const live = this.#tracks.live.active.get(seat)?.[0]
    const rooms = this.roomSlots > 1 ? this.#tracks.rooms.active.get(seat) : undefined
    if (!this.isKeyed(seat) || (this.#store.needsMuteMasks && !live) || (this.roomSlots > 1 && !rooms))
      return undefined
    return { live, in: rooms, all: this.#tracks.all.active.get(seat)?.[0], keys: this.keys }
  }

  /** For a node that has not seen the leader's upload. Keys that it has already are kept. */
  adoptKeys(wire: Uint8Array): MaskRefusal | undefined {
    const keys = this.keys ?? this.#store.load('keys', wire, KEYS_SEAT)
    if (typeof keys === 'string') return keys
    this.#tracks.keys.active.set(KEYS_SEAT, [keys])
    return undefined
  }

  /** Starts or resumes an update. Returns how many of its masks have arrived, or the stage it has reached. */
  begin(header: UpdateHeader): number | 'committed' | 'applied' | MaskRefusal {
    const track = this.#tracks[header.kind]
    if (header.kind === 'live' && !this.#store.needsMuteMasks) return 'kind'
    if (header.kind === 'keys' && !this.#store.needsKeys) return 'kind'
    if (new Set(header.seats).size < header.seats.length) return 'size'
    if (header.version === track.staged?.header.version) return track.staged.resume()
    // The committed update still waits for its tick, and would never get one if another began.
    if (track.committed && track.dueAt === Infinity && header.version !== track.committed.header.version)
      return 'version'
    if (header.version === track.committed?.header.version) return 'committed'
    if (header.version === track.appliedVersion) return 'applied'
    if (header.version <= track.lastVersion) return 'version'
    track.staged?.discard()
    track.staged = new MaskUpdate(
      header,
      header.kind === 'keys' ? new Set([KEYS_SEAT]) : this.seats,
      this.#store,
    )
    track.lastVersion = header.version
    return 0
  }

  isStaged({ kind, version }: UpdateId): boolean {
    return this.#tracks[kind].staged?.header.version === version
  }

  append({ kind, version }: UpdateId, offset: number, piece: Uint8Array): MaskRefusal | undefined {
    const { staged } = this.#tracks[kind]
    if (staged?.header.version !== version) return 'version'
    const refusal = staged.append(offset, piece)
    if (refusal) this.#abandon(kind)
    return refusal
  }

  commit(
    { kind, version, shifts }: UpdateId & { shifts?: Uint8Array },
    dueAt: number,
  ): MaskRefusal | undefined {
    const track = this.#tracks[kind]
    if (version === track.committed?.header.version || version === track.appliedVersion) return undefined
    if (track.staged?.header.version !== version || track.committed) return 'version'
    if (!track.staged.complete || (shifts && !track.staged.shift(shifts))) {
      this.#abandon(kind)
      return 'size'
    }
    track.dueAt = dueAt
    track.committed = track.staged
    track.staged = undefined
    return undefined
  }

  /** Sets a committed update's tick. If this node missed the update, its seats there lose their masks. */
  schedule(header: UpdateHeader, tick: number): void {
    const track = this.#tracks[header.kind]
    if (track.committed?.header.version !== header.version) {
      this.#applyBy(header.kind, Number.MAX_SAFE_INTEGER)
      track.committed?.discard()
      track.committed = new MaskUpdate(header, this.seats, this.#store)
      track.lastVersion = Math.max(track.lastVersion, header.version)
    }
    track.dueAt = tick
  }

  withdraw(kinds: readonly UploadKind[]): void {
    for (const kind of kinds) {
      const track = this.#tracks[kind]
      this.#abandon(kind)
      if (track.dueAt < Infinity) continue
      track.committed?.discard()
      track.committed = undefined
    }
  }

  /** Applies the generation and the updates that are due at that tick, and returns the updates' headers. */
  applyCommitted(tick: number): UpdateHeader[] {
    this.generation = this.#generationAt(tick)
    this.#announced = this.#announced.filter(({ generation }) => generation > this.generation)
    return UploadKind.options.flatMap((kind) => this.#applyBy(kind, tick) ?? [])
  }

  remove(seat: number): void {
    this.seats.delete(seat)
    this.#keyedFrom.delete(seat)
    this.dropMasks(seat)
  }

  /** The seat still counts as holding the key. */
  dropMasks(seat: number): void {
    this.#drop(seat, ...UploadKind.options)
    for (const { staged, committed } of Object.values(this.#tracks)) {
      staged?.remove(seat)
      committed?.remove(seat)
    }
  }

  close(): void {
    for (const seat of [...this.seats, KEYS_SEAT]) this.remove(seat)
  }

  #generationAt(tick: number): number {
    return this.#announced.findLast((one) => one.tick <= tick)?.generation ?? this.generation
  }

  #dueBy(kind: UploadKind, tick: number): MaskUpdate | undefined {
    const { committed, dueAt } = this.#tracks[kind]
    return dueAt <= tick ? committed : undefined
  }

  #applyBy(kind: UploadKind, tick: number): UpdateHeader | undefined {
    const update = this.#dueBy(kind, tick)
    if (!update) return undefined
    const { header, masks } = update
    const track = this.#tracks[kind]
    if (kind === 'rooms' && header.roomSlots !== this.roomSlots) {
      const staysOpen = this.roomSlots > 1 && header.roomSlots > 1
      this.roomSlots = header.roomSlots
      for (const seat of this.seats) this.#drop(seat, 'rooms')
      if (!staysOpen) for (const seat of this.seats) this.#drop(seat, 'all')
    }
    for (const [seat, own] of masks) {
      this.#drop(seat, kind)
      if (own.length > 0) track.active.set(seat, own)
    }
    track.appliedVersion = header.version
    track.committed = undefined
    return header
  }

  #drop(seat: number, ...kinds: UploadKind[]): void {
    for (const kind of kinds) {
      this.#store.free(this.#tracks[kind].active.get(seat))
      this.#tracks[kind].active.delete(seat)
    }
  }

  #abandon(kind: UploadKind): void {
    this.#tracks[kind].staged?.discard()
    this.#tracks[kind].staged = undefined
  }
}
