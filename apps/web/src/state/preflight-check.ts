import { ConnectionProbe, type ProbeReport, realTime, webNetwork } from '@sotto/client'
import type { Settings } from '@sotto/protocol'
import CheckWorker from '../workers/speed-check.worker.ts?worker'
import { Observable } from './observable.ts'

/** The share of real time that encryption may take. The rest of a tab's work takes about as much again. */
const MAX_LOAD = 0.4
/** Lets the page load and the microphone open before the CPU is measured. */
const START_DELAY_MS = 1000

export interface PreflightResults {
  connection?: ProbeReport
  device?: 'fast' | 'slow' | 'unknown'
}

/** Checks in the lobby whether this device and its connection can keep up with a meeting. */
export class PreflightCheck extends Observable<PreflightResults> {
  readonly settings: Settings
  readonly #timer: number
  #worker: Worker | undefined
  #probe: ConnectionProbe | undefined

  constructor(appUrl: string, settings: Settings) {
    super({})
    this.settings = settings
    this.#timer = window.setTimeout(() => this.#start(appUrl, settings), START_DELAY_MS)
  }

  /** The device is checked first, because its load would disturb the check of the connection. */
  #start(appUrl: string, settings: Settings): void {
    const worker = (this.#worker = new CheckWorker())
    const checkConnection = (device: PreflightResults['device']): void => {
      worker.terminate()
      this.set({ device })
      const platform = { ...realTime, network: webNetwork(window.RTCPeerConnection) }
      this.#probe = new ConnectionProbe(platform, appUrl, settings)
      void this.#probe.report.then((connection) => this.set({ device, connection }))
    }
    worker.onmessage = ({ data: load }: MessageEvent<number>) =>
      checkConnection(load <= MAX_LOAD ? 'fast' : 'slow')
    worker.onerror = () => checkConnection('unknown')
    worker.postMessage(settings)
  }

  cancel(): void {
    clearTimeout(this.#timer)
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null
    this.#worker?.terminate()
    this.#probe?.cancel()
  }
}
