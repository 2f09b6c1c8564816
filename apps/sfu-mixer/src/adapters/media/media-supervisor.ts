import { setTimeout as sleep } from 'node:timers/promises'
import {
  type DataChannel,
  type MediaOptions,
  type MediasoupWorker,
  startMediasoup,
} from './mediasoup-worker.ts'
import type { WorkerExit } from './worker-pipe.ts'

/** A worker that answers no request for so many checks is hung. Counting them ignores a pause of the whole machine. */
const CHECK = { everyMs: 1000, mostMissed: 4 }
const RESTART_TRIES = 5
const RETRY_MS = 500

export interface SupervisorEvents {
  restarting(cause: WorkerExit & { hung: boolean }): void
  gaveUp(cause: unknown): void
}

/** Keeps one mediasoup worker running, by restarting it when it dies or hangs. */
export class MediaSupervisor {
  /** A callback for each client, for when the worker dies and takes every channel with it. */
  readonly clients = new Set<() => void>()
  readonly #options: MediaOptions
  readonly #events: SupervisorEvents
  #worker: Promise<MediasoupWorker | undefined> = Promise.resolve(undefined)
  #closed = false
  running = false
  /** The CPU cores that the worker used over its last two checks. */
  cores = 0

  constructor(options: MediaOptions, events: SupervisorEvents) {
    this.#options = options
    this.#events = events
  }

  async start(): Promise<void> {
    const starting = this.#spawn()
    this.#worker = starting.catch(() => undefined)
    await starting
  }

  /** Returns undefined if the worker dies meanwhile, which the client's callback reports. */
  async open(...request: Parameters<MediasoupWorker['open']>): Promise<DataChannel | undefined> {
    const worker = await this.#worker
    return worker?.open(...request).catch((error: unknown) => {
      if (worker.process.closed) return undefined
      throw error
    })
  }

  async close(): Promise<void> {
    this.#closed = true
    ;(await this.#worker)?.process.close()
  }

  async #spawn(): Promise<MediasoupWorker> {
    const worker = await startMediasoup(this.#options)
    let missed = 0
    let readings: { at: number; cpuMs: number }[] = []
    const check = async (): Promise<void> => {
      // The time is that of the request. A worker that has stalled answers several at once.
      const at = performance.now()
      const usage = await worker.process.getResourceUsage()
      const cpuMs = usage.ru_utime + usage.ru_stime
      const [before] = readings
      if (before) this.cores = (cpuMs - before.cpuMs) / (at - before.at)
      readings = [...readings.slice(-1), { at, cpuMs }]
      missed = 0
    }
    const checks = setInterval(() => {
      if (++missed > CHECK.mostMissed) worker.kill()
      else check().catch(() => {})
    }, CHECK.everyMs)
    worker.process.observer.once('close', () => clearInterval(checks))
    worker.process.on('died', () => {
      if (this.#closed) return
      this.running = false
      this.cores = 0
      this.#worker = this.#restart()
      this.#events.restarting({ ...worker.exit(), hung: missed > CHECK.mostMissed })
      for (const onLost of this.clients) onLost()
    })
    this.running = true
    return worker
  }

  async #restart(): Promise<MediasoupWorker | undefined> {
    for (let tries = 1; tries <= RESTART_TRIES && !this.#closed; tries++) {
      try {
        return await this.#spawn()
      } catch (error) {
        if (tries === RESTART_TRIES) this.#events.gaveUp(error)
        else await sleep(RETRY_MS)
      }
    }
    return undefined
  }
}
