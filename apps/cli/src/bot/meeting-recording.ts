import { ClockedRecorder, type Gap } from '@sotto/audio'
import { suiteOf } from '@sotto/he-wasm'
import type { Settings } from '@sotto/protocol'
import { printStatus } from '../terminal.ts'
import { WavFileWriter } from './wav-file-writer.ts'

/** Shorter gaps count only in the total, so that a lossy connection does not fill the terminal. */
const REPORTED_GAP_MS = 500

const secondsOf = (ms: number): string => `${(ms / 1000).toFixed(ms < 100 ? 2 : 1)} s`

interface Started {
  file: WavFileWriter
  recorder: ClockedRecorder
  sampleRate: number
}

/** Records a meeting to a WAV file. It starts at the first frame, so a bot that is refused leaves no file. */
export class MeetingRecording {
  readonly #path: string
  readonly #failed: (error: unknown) => void
  readonly #missing = { gaps: 0, ms: 0 }
  #started: Started | undefined

  constructor(path: string, failed: (error: unknown) => void) {
    this.#path = path
    this.#failed = failed
  }

  add(tick: number, samples: Float32Array, settings: Settings): void {
    try {
      this.#started ??= this.#start(settings)
      this.#started.recorder.insert(tick, samples, performance.now())
    } catch (error) {
      this.#failed(error)
    }
  }

  /** Call when the connection is lost. */
  interrupt(): void {
    this.#started?.recorder.interrupt()
  }

  finish(): void {
    if (!this.#started) return printStatus('Nothing was recorded, because no sound arrived.')
    const { file, recorder, sampleRate } = this.#started
    const missing = this.#missing
    recorder.finish(performance.now())
    file.close()
    printStatus(`Recorded ${(file.samples / sampleRate).toFixed(1)} s to ${file.path}.`)
    if (missing.gaps === 0) return
    const gaps = missing.gaps === 1 ? '1 gap' : `${missing.gaps} gaps`
    printStatus(
      `Of that, ${secondsOf(missing.ms)} in ${gaps} is silence in place of sound that did not arrive.`,
    )
  }

  #start(settings: Settings): Started {
    const { sampleRate } = settings
    const file = new WavFileWriter(this.#path, sampleRate)
    const kept = file.path === this.#path ? '' : `, because ${this.#path} already exists`
    printStatus(`Recording to ${file.path}${kept}.`)
    const recorder = new ClockedRecorder({
      shape: suiteOf(settings),
      sampleRate,
      write: (samples) => file.append(samples),
      gap: (gap) => this.#reportGap(gap),
    })
    return { file, recorder, sampleRate }
  }

  #reportGap({ atMs, ms }: Gap): void {
    this.#missing.gaps++
    this.#missing.ms += ms
    if (ms >= REPORTED_GAP_MS)
      printStatus(
        `A gap of ${secondsOf(ms)}, from ${secondsOf(atMs)} into the recording, is filled with silence.`,
      )
  }
}
