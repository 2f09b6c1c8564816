import type { KeyDelivery } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import { type SessionContext, SnapshotChannel } from '../snapshot-channel.ts'
import type { MaskReconciler, WantedMasks } from './masks/mask-reconciler.ts'
import type { MaskValues } from './masks/mask-upload.ts'

/** Time for the announcement to reach everyone before their frames must change key, and perhaps their room. */
const NOTICE_MS = 1000
/** For so many cues, the switch waits for members who are still knocking. */
const PATIENCE_CUES = 4
const LAST_TICK = 0xffff_ffff

type Keys = Omit<KeyDelivery, 'chat'>

/** One of the leader's epochs, from its key being made until another is in force. */
export class LeaderEpoch {
  readonly keys: Keys
  readonly snapshots: SnapshotChannel
  readonly masks: MaskReconciler
  readonly openedAt: number
  /** Its first tick, and the leader's own time when it named that. */
  startsAt: number | undefined
  announcedAt = Infinity
  /** The seats that were sent its key. */
  readonly keyedSeats = new Set<number>()
  /** Everyone who was ever sent its key, whatever the server says of their seat. */
  readonly keyHolders = new Set<MemberRecord>()
  readonly #noticeTicks: number
  /** The seats whose sound must not break at the switch. Later arrivals cannot hold it up. */
  #awaited = new Set<number>()
  #cues = 0

  constructor(context: SessionContext, keys: Keys, masks: MaskReconciler, now: number) {
    this.keys = keys
    this.openedAt = now
    this.snapshots = new SnapshotChannel(context, keys)
    this.masks = masks
    this.#noticeTicks = Math.ceil(NOTICE_MS / context.settings.batchMs)
  }

  /** Those who came after the next epoch was opened get only that one's key, and need no masks in this one. */
  reconcile(wanted: WantedMasks, afterSnapshot: boolean): void {
    const held = ({ roomSlots, values }: MaskValues): MaskValues => ({
      roomSlots,
      values: new Map([...values].filter(([seat]) => this.keyedSeats.has(seat))),
    })
    this.masks.reconcile({ ...wanted, live: held(wanted.live), all: held(wanted.all) }, afterSnapshot)
  }

  /** Gives the first tick of this epoch, at the one cue at which it can be chosen. */
  firstTick(tick: number, audible: boolean, wanted: WantedMasks, expectsKnock: boolean): number | undefined {
    if (this.startsAt !== undefined) return undefined
    const patient = ++this.#cues <= PATIENCE_CUES
    if (patient) this.#awaited = new Set(wanted.seats)

    // An epoch begins with one slot. Starting it like that would put the breakout rooms together.
    const { planner } = this.masks
    if (planner.roomSlots !== wanted.rooms.roomSlots || this.masks.lacksKeys) return undefined
    // With no epoch in force there is no sound to keep whole.
    if (!audible) return tick

    const unmasked = (['live', 'rooms'] as const).some((kind) =>
      [...wanted[kind].values.keys()].some(
        (seat) => this.#awaited.has(seat) && planner.valueOf(kind, seat) === undefined,
      ),
    )
    return unmasked || (patient && expectsKnock) ? undefined : Math.min(LAST_TICK, tick + this.#noticeTicks)
  }
}
