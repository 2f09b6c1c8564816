import type { EpochKeys } from '@sotto/protocol'
import { type SessionContext, SnapshotChannel } from '../snapshot-channel.ts'
import type { Masks, Wanted } from './masks/masks.ts'
import type { Arrangement } from './masks/upload.ts'

/** Time for the announcement to reach everyone before their frames must change key, and perhaps their room. */
const NOTICE_MS = 1000
/** For so many cues, the switch waits for members who are still knocking. */
const PATIENCE_CUES = 4

/** One of the leader's epochs, from its key being made until another is in force. */
export class Epoch {
  readonly keys: EpochKeys
  readonly snapshots: SnapshotChannel
  readonly masks: Masks
  startsAt: number | undefined
  /** The seats that were sent its key. */
  readonly holders = new Set<number>()
  readonly #noticeTicks: number
  /** The seats whose sound must not break at the switch. Later arrivals cannot hold it up. */
  #awaited = new Set<number>()
  #cues = 0

  constructor(context: SessionContext, keys: EpochKeys, masks: Masks) {
    this.keys = keys
    this.snapshots = new SnapshotChannel(context, keys)
    this.masks = masks
    this.#noticeTicks = Math.ceil(NOTICE_MS / context.settings.batchMs)
  }

  /** Those who came after the next epoch was opened get only that one's key, and need no masks in this one. */
  pursue(wanted: Wanted, afterSnapshot: boolean): void {
    const held = ({ roomSlots, values }: Arrangement): Arrangement => ({
      roomSlots,
      values: new Map([...values].filter(([seat]) => this.holders.has(seat))),
    })
    this.masks.pursue({ ...wanted, live: held(wanted.live), all: held(wanted.all) }, afterSnapshot)
  }

  /** Gives the first tick of this epoch, at the one cue at which it is chosen. */
  onCue(cue: { tick: number; epoch: number }, wanted: Wanted, expectsKnock: boolean): number | undefined {
    if (this.startsAt !== undefined) return undefined
    const patient = ++this.#cues <= PATIENCE_CUES
    if (patient) this.#awaited = new Set(wanted.seats)

    // An epoch begins with one slot. Starting it like that would put the breakout rooms together.
    const { planner } = this.masks
    if (planner.roomSlots !== wanted.rooms.roomSlots || this.masks.lacksKeys) return undefined
    // With no epoch in force there is no sound to keep whole.
    if (cue.epoch === 0) return (this.startsAt = cue.tick)

    const unmasked = (['live', 'rooms'] as const).some((kind) =>
      [...wanted[kind].values.keys()].some(
        (seat) => this.#awaited.has(seat) && planner.valueOf(kind, seat) === undefined,
      ),
    )
    return unmasked || (patient && expectsKnock) ? undefined : (this.startsAt = cue.tick + this.#noticeTicks)
  }
}
