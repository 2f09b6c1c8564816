import { type KeyDelivery, LAST_TICK, type Settings } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import type { MaskReconciler, WantedMasks } from './masks/mask-reconciler.ts'
import type { MaskValues } from './masks/mask-upload.ts'

/** Time for the announcement to reach everyone before their frames change key, and perhaps room. */
const NOTICE_MS = 1000
/** For this many snapshots, the switch also waits for members who are still knocking. */
const PATIENCE_SNAPSHOTS = 4

type Keys = Pick<KeyDelivery, 'epoch' | 'audioKey' | 'seed'>

/** One epoch as its leader sees it: the keys, the masks, who was sent the keys, and when it starts. */
export class LeaderEpoch {
  readonly keys: Keys
  /** Whether its main room has pads. If not, whoever has ever held the audio key can open that room. */
  readonly sealed: boolean
  /** Whether new generations may still be issued in it, while the next epoch is being prepared. */
  renewable = true
  readonly masks: MaskReconciler
  readonly openedAt: number
  /** Its first tick, and when that was announced, by the leader's own clock. */
  startsAt: number | undefined
  announcedAt = Infinity
  /** The current seats that have masks in it, or are to get them. */
  readonly keyedSeats = new Set<number>()
  /** Everyone who was ever sent its key. A server cannot hide one by saying that their seat has left. */
  readonly keyHolders = new Set<MemberRecord>()
  readonly #noticeTicks: number
  /** The switch waits for these seats' masks, to keep their sound whole. Later arrivals cannot delay it. */
  #awaited = new Set<number>()
  #snapshotsWaited = 0

  constructor(settings: Settings, keys: Keys, sealed: boolean, masks: MaskReconciler, now: number) {
    this.keys = keys
    this.openedAt = now
    this.sealed = sealed
    this.masks = masks
    this.#noticeTicks = Math.ceil(NOTICE_MS / settings.batchMs)
  }

  /** Those who will get only the next epoch's key need no masks in this one. */
  reconcile(wanted: WantedMasks, afterSnapshot: boolean): void {
    const keyed = ({ roomSlots, values }: MaskValues): MaskValues => ({
      roomSlots,
      values: new Map([...values].filter(([seat]) => this.keyedSeats.has(seat))),
    })
    this.masks.reconcile(
      { ...wanted, live: keyed(wanted.live), rooms: keyed(wanted.rooms), all: keyed(wanted.all) },
      afterSnapshot,
    )
  }

  /** Call once for each snapshot. Returns a first tick if the epoch is ready to be announced. */
  firstTick(tick: number, audible: boolean, wanted: WantedMasks, expectsKnock: boolean): number | undefined {
    if (this.startsAt !== undefined) return undefined
    const patient = ++this.#snapshotsWaited <= PATIENCE_SNAPSHOTS
    if (patient) this.#awaited = new Set(wanted.seats)

    // An epoch begins with one slot. Starting it before the rooms' masks are in place would merge the rooms.
    const { planner } = this.masks
    if (planner.roomSlots !== wanted.rooms.roomSlots || this.masks.lacksKeys) return undefined
    // With no epoch in force, there is no sound that a switch could interrupt.
    if (!audible) return tick

    const unmasked = (['live', 'rooms'] as const).some((kind) =>
      [...wanted[kind].values.keys()].some(
        (seat) => this.#awaited.has(seat) && planner.valueOf(kind, seat) === undefined,
      ),
    )
    return unmasked || (patient && expectsKnock) ? undefined : Math.min(LAST_TICK, tick + this.#noticeTicks)
  }
}
