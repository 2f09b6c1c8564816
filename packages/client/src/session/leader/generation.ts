import { randomBytes } from '@noble/curves/utils.js'
import { ALL_ROOMS_PLACE, type KeyDelivery, MAIN_ROOM, PLACES, type RoomKeys } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import { type SessionContext, SnapshotChannel } from '../snapshot-channel.ts'
import type { LeaderEpoch } from './leader-epoch.ts'
import type { SeatedMember } from './roster.ts'

interface Placement {
  room: number
  speaks: boolean
}

/** The keys that change together, and cheaply: those of snapshots, of chat, and of each room's pads. */
export class Generation {
  readonly epoch: LeaderEpoch
  readonly keys: Omit<KeyDelivery, 'chat' | 'rooms'>
  readonly snapshots: SnapshotChannel
  readonly issuedAt: number
  /** Its first tick, once that has been announced. */
  startsAt: number | undefined
  /** Everyone who was sent it. A server cannot hide one by saying that their seat has left. */
  readonly keyHolders = new Set<MemberRecord>()
  readonly keyedSeats = new Set<number>()
  readonly #placements = new Map<SeatedMember, Placement>()
  readonly #allRoomsKey = randomBytes(32)
  readonly #rooms = new Map<number, { key: Uint8Array; lastPlace: number }>()
  readonly #nextRoom: (record: MemberRecord) => number

  constructor(
    context: SessionContext,
    epoch: LeaderEpoch,
    counts: Pick<KeyDelivery, 'generation' | 'senders'>,
    now: number,
    nextRoom: (record: MemberRecord) => number,
  ) {
    this.#nextRoom = nextRoom
    this.epoch = epoch
    this.keys = { ...epoch.keys, ...counts, secret: randomBytes(32) }
    this.snapshots = new SnapshotChannel(context, this.keys)
    this.issuedAt = now
  }

  has(seated: SeatedMember): boolean {
    return this.#placements.has(seated)
  }

  /** Whether it was sent to exactly these people, each for the room that the masks put them in. */
  fits(people: readonly SeatedMember[]): boolean {
    return (
      people.length === this.#placements.size &&
      people.every((seated) => {
        const [given, due] = [this.#placements.get(seated), this.#placementOf(seated)]
        return given?.room === due.room && given.speaks === due.speaks
      })
    )
  }

  /** Records a holder, and returns their keys. A place is never given out twice. */
  enrol(seated: SeatedMember): RoomKeys {
    const { room, speaks } = this.#placementOf(seated)
    this.#placements.set(seated, { room, speaks })
    this.keyedSeats.add(seated.seat)
    for (const holders of [this.keyHolders, this.epoch.keyHolders]) holders.add(seated.record)
    const common = { allRoomsKey: this.#allRoomsKey, leads: seated.leads }
    if (room === MAIN_ROOM && !this.epoch.sealed) return common
    const own = this.#rooms.get(room) ?? { key: randomBytes(32), lastPlace: ALL_ROOMS_PLACE }
    this.#rooms.set(room, own)
    return {
      ...common,
      roomKey: own.key,
      place: speaks && own.lastPlace + 1 < PLACES ? ++own.lastPlace : undefined,
    }
  }

  /** A server can make members use keys that have not been announced, so until then they follow the rooms on screen. */
  #placementOf({ seat, record }: SeatedMember): Placement {
    if (record.audience) return { room: MAIN_ROOM, speaks: false }
    const { startsAt, masks } = this.epoch
    return {
      room: startsAt === undefined ? record.roomNow : masks.roomOf(seat, this.#nextRoom(record)),
      speaks: true,
    }
  }
}
