import type { EpochKeys } from '@sotto/protocol'
import { KEY_OVERLAP_MS } from './epoch-keyring.ts'
import type { KeysCommand } from './media-pipeline.ts'

const UNANNOUNCED_KEPT = 3
const GIVEN_KEPT = 4

/** `securityCode` identifies the keys. An epoch's number does not, since a server could make two share one. */
export type AudioKeys = EpochKeys & { securityCode: string }

interface Given<Keys> {
  keys: Keys
  command: KeysCommand
  at: number
}

/**
 * Which keys the voice has been given, and which of them it uses. They are ordered by when this client accepted them,
 * and so by no number that a server has a say in.
 */
export class AudioKeyTracker<Keys extends AudioKeys> {
  readonly #give: (command: KeysCommand) => void
  /** In both, the oldest comes first. The unannounced have no first tick yet, and are newer than all that were given. */
  #given: Given<Keys>[] = []
  #unannounced: Keys[] = []
  #serial = 0

  constructor(give: (command: KeysCommand) => void) {
    this.#give = give
  }

  /** The key of the last frame that was sent, or of the next if the voice can use no other. */
  get inUse(): Keys | undefined {
    return this.#given[0]?.keys
  }

  has(epoch: number): boolean {
    return this.#given.some(({ keys }) => keys.epoch === epoch)
  }

  /** Takes keys under which a snapshot has opened. No others are ever used, since a wrong one would jam the room. */
  add(keys: Keys, startsAt: number | undefined, now: number): void {
    if (keys.securityCode === this.#given.at(-1)?.keys.securityCode) return
    const earlier = this.#unannounced.filter(({ securityCode }) => securityCode !== keys.securityCode)
    this.#unannounced = startsAt === undefined ? [...earlier, keys].slice(-UNANNOUNCED_KEPT) : []
    if (startsAt !== undefined) this.#announce(keys, startsAt, now)
  }

  /** A leader's connection can break between starting an epoch and saying so. The mixer's word only moves the voice on. */
  handleMixerEpoch(epoch: number, now: number): void {
    const at = this.has(epoch) ? -1 : this.#unannounced.findLastIndex((keys) => keys.epoch === epoch)
    if (at >= 0) this.#announce(this.#unannounced.splice(0, at + 1).at(-1)!, 0, now)
  }

  /** Takes the sender's word on a frame. Gives whether the key in use has changed. */
  handleFrameSent(serial: number): boolean {
    const at = this.#given.findIndex(({ command }) => command.serial === serial)
    if (at > 0) this.#given.splice(0, at)
    return at > 0
  }

  /** Moves on a sender that has made no frames since an announcement, and so has not changed key by itself. */
  expire(now: number): boolean {
    const due = this.#given.findLast(({ at }) => now - at > KEY_OVERLAP_MS)
    if (!due || !this.handleFrameSent(due.command.serial)) return false
    this.#give((due.command = { ...due.command, startsAt: 0 }))
    return true
  }

  /** For a voice that has been started again. */
  reinstall(now: number): void {
    this.expire(now)
    for (const { command } of this.#given) this.#give(command)
  }

  clear(): void {
    this.#given = []
    this.#unannounced = []
  }

  #announce(held: Keys, startsAt: number, at: number): void {
    const { epoch, audioKey, seed } = held
    const command = {
      type: 'keys',
      keys: { epoch, audioKey, seed },
      serial: ++this.#serial,
      startsAt,
    } as const
    this.#given = [...this.#given, { keys: held, command, at }].slice(-GIVEN_KEPT)
    this.#give(command)
  }
}
