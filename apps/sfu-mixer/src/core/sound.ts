import { type Suite, suiteOf } from '@sotto/he-wasm'
import type { Evaluator } from '@sotto/he-wasm/mixer'
import {
  hasRooms,
  type LeaderMessage,
  type MaskRefusal,
  type OfType,
  RECORD_BOUNDS,
  type RecordedEvent,
  type ServerLimits,
  type ServerMessage,
  type Settings,
} from '@sotto/protocol'
import { Epochs } from './epochs.ts'
import { type MaskBudget, MaskStore } from './mask-store.ts'
import type { UpdateHeader } from './mask-update.ts'
import { Mixer } from './mixer.ts'
import type { Stats } from './stats.ts'

export interface SoundOptions {
  settings: Settings
  evaluator: Evaluator
  limits: ServerLimits
  /** Besides the meeting's own. */
  sharedBudgets: readonly MaskBudget[]
  stats: Stats
  tellLeader(message: ServerMessage): void
  record(event: RecordedEvent): void
}

export type MaskMessage = OfType<LeaderMessage, 'begin-masks' | 'mask-piece' | 'commit-masks'>

/** A meeting's mixer, with the epochs and masks that the leader steers it by. */
export class Sound {
  readonly mixer: Mixer
  readonly epochs: Epochs
  readonly masks: MaskStore
  readonly #options: SoundOptions
  readonly #suite: Suite

  constructor(options: SoundOptions, now: number) {
    const { settings, evaluator, limits, stats } = options
    const suite = (this.#suite = suiteOf(settings))
    this.#options = options
    this.masks = new MaskStore(suite, evaluator, [
      { bytesLeft: limits.maskBytes, refusal: 'memory' },
      ...options.sharedBudgets,
    ])
    this.epochs = new Epochs({
      muteMasks: settings.muteMasks,
      store: this.masks,
      onStarted: (epoch) => options.record({ type: 'epoch', tick: this.mixer.tick, epoch }),
      onApplied: (update) => {
        const { epoch, kind, version } = update
        options.tellLeader({ type: 'masks-applied', epoch, kind, version })
        this.#record('masks', update)
      },
    })
    this.mixer = new Mixer({ suite, evaluator, epochs: this.epochs, batchMs: settings.batchMs, stats }, now)
  }

  /** How many people can be mixed exactly. */
  capacity(roomSlots: number = this.epochs.newest?.roomSlots ?? 1): number {
    return this.#suite.capacity({ mutes: this.#options.settings.muteMasks, roomSlots })
  }

  remove(seat: number): void {
    this.mixer.remove(seat)
    this.epochs.remove(seat)
  }

  /** The caller has checked that this comes from the leader. */
  receiveMasks(message: MaskMessage): void {
    if (message.type === 'mask-piece') this.#options.tellLeader({ type: 'piece-taken' })
    const reason = this.#takeMasks(message)
    if (!reason) return
    const { epoch, kind, version } = message
    this.#options.stats.refuseMasks(reason)
    this.#options.tellLeader({ type: 'masks-refused', epoch, kind, version, reason })
  }

  close(): void {
    this.masks.close()
    this.#options.evaluator.close()
  }

  #takeMasks(message: MaskMessage): MaskRefusal | void {
    const epoch = this.epochs.find(message.epoch)
    if (!epoch) return 'epoch'
    if (message.type === 'mask-piece') return epoch.append(message, message.offset, message.bytes)
    if (message.type === 'commit-masks') return epoch.commit(message)

    const forRooms = message.kind === 'rooms' || message.kind === 'all'
    if (forRooms && !hasRooms(this.#options.settings.suite)) return 'kind'
    if (message.kind === 'rooms' && epoch.seats.size > this.capacity(message.roomSlots)) return 'capacity'
    const name = { epoch: epoch.number, kind: message.kind, version: message.version }
    const progress = epoch.begin(message)
    if (progress === 0) this.#record('upload', message)
    if (typeof progress === 'number')
      return this.#options.tellLeader({ type: 'masks-staged', ...name, count: progress })
    if (progress === 'applied') return this.#options.tellLeader({ type: 'masks-applied', ...name })
    if (progress !== 'committed') return progress
  }

  #record(type: 'upload' | 'masks', { kind, roomSlots, seats }: UpdateHeader): void {
    const some = seats.slice(0, RECORD_BOUNDS.eventSeats)
    this.#options.record({
      type,
      tick: this.mixer.tick,
      kind,
      roomSlots,
      seatCount: seats.length,
      seats: some,
    })
  }
}
