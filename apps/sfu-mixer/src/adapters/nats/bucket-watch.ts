import type { KV } from '@nats-io/kv'
import type { Logger } from 'pino'

/** Shorter than the time after which a node counts as cut off. */
const SILENT_MS = 1200

/**
 * Follows one bucket. A watch lives on a single NATS server, and the client notices its death only after a minute. So
 * this writes to the bucket at a steady pace, and watches again when nothing comes back.
 */
export class BucketWatch {
  readonly #receive: (key: string, value: Uint8Array) => void
  readonly #log: Logger
  #bucket: KV | undefined
  #stop = (): void => {}
  #attempt = 0
  #heardAt = 0

  constructor(receive: (key: string, value: Uint8Array) => void, log: Logger) {
    this.#receive = receive
    this.#log = log
  }

  async start(bucket: KV): Promise<void> {
    this.stop()
    this.#bucket = bucket
    this.#heardAt = performance.now()
    const attempt = this.#attempt
    const entries = await bucket.watch()
    if (attempt !== this.#attempt) return entries.stop()
    this.#stop = () => entries.stop()
    const read = async (): Promise<void> => {
      for await (const { key, value } of entries) {
        this.#heardAt = performance.now()
        // A single byte only claims a key, or shows that the watch works.
        if (value.length > 1) this.#receive(key, value)
      }
    }
    read().catch((error: unknown) => this.#log.warn({ err: error }, 'a watch on NATS has ended'))
  }

  /** Call at least twice in `SILENT_MS`. */
  put(key: string, value: Uint8Array): void {
    const bucket = this.#bucket
    if (!bucket) return
    bucket.put(key, value).catch(() => {})
    // A failure here leaves the watch silent, so it is tried again.
    if (performance.now() - this.#heardAt > SILENT_MS) this.start(bucket).catch(() => {})
  }

  stop(): void {
    this.#attempt++
    this.#bucket = undefined
    this.#stop()
  }
}
