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
import type { MemoryBudget } from '../common/memory-budget.ts'
import type { ServerStats } from '../common/server-stats.ts'
import { EpochSchedule } from './epoch-schedule.ts'
import { MaskStore } from './mask-store.ts'
import type { UpdateHeader } from './mask-update.ts'
import { engineOf, type MixEngine } from './mix-engine.ts'
import { Mixer, type MixerOptions } from './mixer.ts'

const MAX_COMMIT_DELAY_MS = 5000

export interface MixResources {
  evaluator: Evaluator | MixEngine
  limits: ServerLimits
  /** These apply in addition to the meeting's own limit. */
  sharedBudgets: readonly MemoryBudget[]
  stats: ServerStats
}

interface MixControllerOptions extends MixResources, Pick<MixerOptions, 'exchangeFor'> {
  settings: Settings
  speakersElsewhere?(): number
  canCarry?(roomSlots: number): boolean
  sendToLeader(message: ServerMessage): void
  record(event: RecordedEvent): void
}

export type MaskMessage = OfType<LeaderMessage, 'masks-begin' | 'mask-piece' | 'masks-commit'>

export function isMaskMessage(message: LeaderMessage): message is MaskMessage {
  return message.type === 'masks-begin' || message.type === 'mask-piece' || message.type === 'masks-commit'
}

/** A meeting's mixer, together with the epochs and masks by which the leader controls it. */
export class MixController {
  readonly mixer: Mixer
  readonly epochs: EpochSchedule
  readonly masks: MaskStore
  readonly #options: MixControllerOptions
  readonly #suite: Suite
  readonly #engine: MixEngine

  constructor(options: MixControllerOptions, now: number, origin = now) {
    const { settings, evaluator, limits } = options
    const { batchMs } = settings
    const suite = (this.#suite = suiteOf(settings))
    const engine = (this.#engine = engineOf(evaluator, suite))
    this.#options = options
    this.masks = new MaskStore(settings, engine, [
      { bytesLeft: limits.maskBytes, refusal: 'memory' },
      ...options.sharedBudgets,
    ])
    this.epochs = new EpochSchedule(this.masks, {
      onStarted: (epoch) => options.record({ type: 'epoch', tick: this.mixer.tick, epoch }),
      onApplied: (update) => {
        const { epoch, kind, version } = update
        options.sendToLeader({ type: 'masks-applied', epoch, kind, version })
        this.#record('masks', update)
      },
    })
    this.mixer = new Mixer({ ...options, suite, engine, epochs: this.epochs, batchMs }, now, origin)
  }

  /** Counts the current epoch too, since one that is being prepared may not have its rooms yet. */
  get roomSlots(): number {
    return Math.max(this.epochs.current?.roomSlots ?? 1, this.epochs.newest?.roomSlots ?? 1)
  }

  get allowsAudience(): boolean {
    return this.#suite.divisible
  }

  /** How many speakers the suite can mix without error. */
  capacity(roomSlots: number = this.roomSlots): number {
    return this.#suite.capacity({ mutes: this.#options.settings.muteMasks, roomSlots })
  }

  remove(seat: number): void {
    this.mixer.remove(seat)
    this.mixer.audience.delete(seat)
    this.epochs.remove(seat)
    this.#engine.remove(seat)
  }

  /** A seat that joins the audience loses its masks, so that an old one cannot later let it be heard. */
  setAudience(seat: number, on: boolean): void {
    if (!on) return void this.mixer.audience.delete(seat)
    this.mixer.audience.add(seat)
    this.epochs.dropMasks(seat)
  }

  /** The message must come from the leader. With `awaitTick`, a commit waits until it is scheduled. */
  receiveMasks(message: MaskMessage, awaitTick = false): MaskRefusal | undefined {
    if (message.type === 'mask-piece') this.#options.sendToLeader({ type: 'mask-piece-ack' })
    const reason = this.#handleMasks(message, awaitTick) ?? undefined
    if (reason) this.refuseMasks(message, reason)
    return reason
  }

  /** A commit cannot be put off for long, since no other update of its kind can apply before it. */
  dueTickOf({ tick = 0 }: { tick?: number }): number {
    return Math.min(tick, this.mixer.tick + Math.ceil(MAX_COMMIT_DELAY_MS / this.#options.settings.batchMs))
  }

  refuseMasks(
    { epoch, kind, version }: Pick<UpdateHeader, 'epoch' | 'kind' | 'version'>,
    reason: MaskRefusal,
  ): void {
    this.#options.stats.refuseMasks(reason)
    this.#options.sendToLeader({ type: 'masks-refused', epoch, kind, version, reason })
  }

  close(): void {
    this.masks.close()
    this.#engine.close()
  }

  #handleMasks(message: MaskMessage, awaitTick: boolean): MaskRefusal | void {
    const epoch = this.epochs.find(message.epoch)
    if (!epoch) return 'epoch'
    if (message.type === 'mask-piece') return epoch.append(message, message.offset, message.bytes)
    if (message.type === 'masks-commit')
      return epoch.commit(message, awaitTick ? Infinity : this.dueTickOf(message))

    const forRooms = message.kind === 'rooms' || message.kind === 'all'
    if (forRooms && !hasRooms(this.#options.settings.suite)) return 'kind'
    if (message.kind === 'rooms' && !this.#hasRoomFor(epoch.seats, message.roomSlots)) return 'capacity'
    const id = { epoch: epoch.number, kind: message.kind, version: message.version }
    const progress = epoch.begin(message)
    if (progress === 0) this.#record('upload', message)
    if (typeof progress === 'number')
      return this.#options.sendToLeader({ type: 'masks-staged', ...id, count: progress })
    if (progress === 'applied') return this.#options.sendToLeader({ type: 'masks-applied', ...id })
    if (progress !== 'committed') return progress
  }

  #hasRoomFor(seats: ReadonlySet<number>, roomSlots: number): boolean {
    const speakers = [...seats].filter((seat) => !this.mixer.audience.has(seat)).length
    if (speakers + (this.#options.speakersElsewhere?.() ?? 0) > this.capacity(roomSlots)) return false
    return roomSlots <= this.roomSlots || (this.#options.canCarry?.(roomSlots) ?? true)
  }

  #record(type: 'upload' | 'masks', { kind, roomSlots, seats }: UpdateHeader): void {
    const listed = seats.slice(0, RECORD_BOUNDS.eventSeats)
    const { tick } = this.mixer
    this.#options.record({ type, tick, kind, roomSlots, seatCount: seats.length, seats: listed })
  }
}
