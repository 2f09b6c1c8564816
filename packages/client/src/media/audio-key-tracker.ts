import type { EpochKeys } from '@sotto/protocol'
import { hasLabel, KEY_OVERLAP_MS, type KeyLabel, MAX_KEYS } from './epoch-keyring.ts'
import type { KeysCommand } from './media-pipeline.ts'

const MAX_PENDING = 3

/** `securityCode` identifies the keys. An epoch's number does not, since a server could make two share one. */
export type AudioKeys = EpochKeys & { securityCode: string }

/**
 * Installs epoch keys in the media pipeline, and tracks which one the sender uses, so that the screen shows the
 * right security code. Keys are ordered by when this client accepted them, never by a number from the server.
 */
export class AudioKeyTracker<Keys extends AudioKeys> {
  readonly #sendCommand: (command: KeysCommand) => void
  #installed: { keys: Keys; command: KeysCommand; installedAt: number }[] = []
  /** Keys whose first tick has not been announced. Oldest first, and all newer than those installed. */
  #pending: Keys[] = []
  #serial = 0

  constructor(sendCommand: (command: KeysCommand) => void) {
    this.#sendCommand = sendCommand
  }

  /** The key of the last frame that was sent, or of the next if the sender can use no other. */
  get inUse(): Keys | undefined {
    return this.#installed[0]?.keys
  }

  has(label: KeyLabel): boolean {
    return this.#installed.some(({ keys }) => hasLabel(keys, label))
  }

  /** Pass only keys that have decrypted a snapshot. A frame under a wrong key would garble the whole room. */
  add(keys: Keys, startsAt: number | undefined, now: number): void {
    if (keys.securityCode === this.#installed.at(-1)?.keys.securityCode) return
    const earlier = this.#pending.filter(({ securityCode }) => securityCode !== keys.securityCode)
    this.#pending = startsAt === undefined ? [...earlier, keys].slice(-MAX_PENDING) : []
    if (startsAt !== undefined) this.#install(keys, startsAt, now)
  }

  /**
   * Installs a pending key that the mixer already uses, since a leader can be disconnected between starting a
   * generation and announcing it. A server can thus move the sender to a newer key, but never to an older one.
   */
  handleMixerKeys(label: KeyLabel, now: number): void {
    const index = this.has(label) ? -1 : this.#pending.findLastIndex((keys) => hasLabel(keys, label))
    if (index >= 0) this.#install(this.#pending.splice(0, index + 1).at(-1)!, 0, now)
  }

  holds(serial: number): boolean {
    return this.#installed.some(({ command }) => command.serial === serial)
  }

  /** Returns whether the key in use has changed. */
  handleFrameSent(serial: number): boolean {
    const index = this.#installed.findIndex(({ command }) => command.serial === serial)
    if (index > 0) this.#installed.splice(0, index)
    return index > 0
  }

  /** Forces the change of key on a sender that has made no frames since the overlap began. */
  expire(now: number): void {
    const due = this.#installed.findLast(({ installedAt }) => now - installedAt > KEY_OVERLAP_MS)
    if (!due || !this.handleFrameSent(due.command.serial)) return
    due.command = { ...due.command, startsAt: 0 }
    this.#sendCommand(due.command)
  }

  /** For a pipeline that has been restarted, and so has lost its keys. */
  reinstall(now: number): void {
    this.expire(now)
    for (const { command } of this.#installed) this.#sendCommand(command)
  }

  clear(): void {
    this.#installed = []
    this.#pending = []
  }

  #install(keys: Keys, startsAt: number, installedAt: number): void {
    const { epoch, generation, senders, audioKey, seed, rooms } = keys
    const serial = ++this.#serial
    const command: KeysCommand = {
      type: 'keys',
      keys: { epoch, generation, senders, audioKey, seed, rooms },
      serial,
      startsAt,
    }
    this.#installed = [...this.#installed, { keys, command, installedAt }].slice(-MAX_KEYS)
    this.#sendCommand(command)
  }
}
