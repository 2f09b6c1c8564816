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
import { type MixEngine, engineOf } from './mix-engine.ts'
import { EpochSchedule } from './epoch-schedule.ts'
import { type MemoryBudget, MaskStore } from './mask-store.ts'
import type { UpdateHeader } from './mask-update.ts'
import { Mixer, type MixerOptions } from './mixer.ts'
import type { ServerStats } from '../common/server-stats.ts'

export interface MixPipelineOptions extends Pick<MixerOptions, 'tradeFor'> {
  settings: Settings
  evaluator: Evaluator | MixEngine
  limits: ServerLimits
  /** Besides the meeting's own. */
  sharedBudgets: readonly MemoryBudget[]
  stats: ServerStats
  /** How many of the meeting's speakers other nodes have. */
  speakersElsewhere?(): number
  /** Whether the machine could carry the meeting with so many room slots. */
  canCarry?(roomSlots: number): boolean
  sendToLeader(message: ServerMessage): void
  record(event: RecordedEvent): void
}

export type MaskMessage = OfType<LeaderMessage, 'masks-begin' | 'mask-piece' | 'masks-commit'>

/** A meeting's mixer, with the epochs and masks that the leader steers it by. */
export class MixPipeline {
  readonly mixer: Mixer
  readonly epochs: EpochSchedule
  readonly masks: MaskStore
  readonly #options: MixPipelineOptions
  readonly #suite: Suite
  readonly #engine: MixEngine

  constructor(options: MixPipelineOptions, now: number, origin = now) {
    const { settings, evaluator, limits, stats } = options
    const suite = (this.#suite = suiteOf(settings))
    const engine = (this.#engine = engineOf(evaluator, suite.downBytes))
    this.#options = options
    this.masks = new MaskStore(suite, engine, [
      { bytesLeft: limits.maskBytes, refusal: 'memory' },
      ...options.sharedBudgets,
    ])
    this.epochs = new EpochSchedule({
      muteMasks: settings.muteMasks,
      store: this.masks,
      onStarted: (epoch) => options.record({ type: 'epoch', tick: this.mixer.tick, epoch }),
      onApplied: (update) => {
        const { epoch, kind, version } = update
        options.sendToLeader({ type: 'masks-applied', epoch, kind, version })
        this.#record('masks', update)
      },
    })
    this.mixer = new Mixer(
      { suite, engine, epochs: this.epochs, batchMs: settings.batchMs, stats, tradeFor: options.tradeFor },
      now,
      origin,
    )
  }

  /** An epoch that is being prepared may not have its rooms yet. */
  get roomSlots(): number {
    return Math.max(this.epochs.current?.roomSlots ?? 1, this.epochs.newest?.roomSlots ?? 1)
  }

  get allowsAudience(): boolean {
    return this.#suite.divisible
  }

  /** How many people can be mixed exactly. */
  capacity(roomSlots: number = this.roomSlots): number {
    return this.#suite.capacity({ mutes: this.#options.settings.muteMasks, roomSlots })
  }

  remove(seat: number): void {
    this.mixer.remove(seat)
    this.mixer.audience.delete(seat)
    this.epochs.remove(seat)
    this.#engine.remove(seat)
  }

  /** Masks from before are dropped, so that none can come back into force with the right to speak. */
  setAudience(seat: number, on: boolean): void {
    if (!on) return void this.mixer.audience.delete(seat)
    this.mixer.audience.add(seat)
    this.epochs.unmask(seat)
  }

  /** The caller has checked that this comes from the leader. A commit that is `held` waits until it is given a tick. */
  receiveMasks(message: MaskMessage, held = false): MaskRefusal | undefined {
    if (message.type === 'mask-piece') this.#options.sendToLeader({ type: 'mask-piece-ack' })
    const reason = this.#takeMasks(message, held) ?? undefined
    if (reason) this.refuse(message, reason)
    return reason
  }

  refuse(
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

  #takeMasks(message: MaskMessage, held: boolean): MaskRefusal | void {
    const epoch = this.epochs.find(message.epoch)
    if (!epoch) return 'epoch'
    if (message.type === 'mask-piece') return epoch.append(message, message.offset, message.bytes)
    if (message.type === 'masks-commit') return epoch.commit(message, held ? Infinity : 0)

    const forRooms = message.kind === 'rooms' || message.kind === 'all'
    if (forRooms && !hasRooms(this.#options.settings.suite)) return 'kind'
    if (message.kind === 'rooms' && !this.#hasRoomFor(epoch.seats, message.roomSlots)) return 'capacity'
    const name = { epoch: epoch.number, kind: message.kind, version: message.version }
    const progress = epoch.begin(message)
    if (progress === 0) this.#record('upload', message)
    if (typeof progress === 'number')
      return this.#options.sendToLeader({ type: 'masks-staged', ...name, count: progress })
    if (progress === 'applied') return this.#options.sendToLeader({ type: 'masks-applied', ...name })
    if (progress !== 'committed') return progress
  }

  #hasRoomFor(seats: ReadonlySet<number>, roomSlots: number): boolean {
    const speakers = [...seats].filter((seat) => !this.mixer.audience.has(seat)).length
    if (speakers + (this.#options.speakersElsewhere?.() ?? 0) > this.capacity(roomSlots)) return false
    return roomSlots <= this.roomSlots || (this.#options.canCarry?.(roomSlots) ?? true)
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
