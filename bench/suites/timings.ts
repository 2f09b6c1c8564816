import type { Circuit } from '@sotto/he-wasm'
import { loadOfflineBackend, type OfflineSettings, offlineSuiteOf } from '@sotto/he-wasm/offline'
import { median, quantile, threeDigits } from '../support/statistics.ts'
import { type Step, STEPS, type Tick, TimedMeeting } from './timed-meeting.ts'

/** The share of the time that is left to the JIT compiler, and not measured. */
const WARM_UP_SHARE = 0.2

export interface Spread {
  median: number
  p99: number
}

export interface Timings {
  people: number
  /** How often each step was timed, for speech and again for silence. */
  timesTaken: number
  speechMs: Record<Step, Spread>
  silenceMs: Record<Step, Spread>
  /** Medians over speech and silence together. */
  typicalMs: Record<Step | 'once', number>
  /** In steps of a 16-bit sample. */
  error: { samples: number; rms: number; largest: number }
}

export const spreadOf = (times: number[]): Spread => ({
  median: threeDigits(median(times)),
  p99: threeDigits(quantile(times, 0.99)),
})

const byStep = <T>(figure: (step: Step) => T): Record<Step, T> =>
  Object.fromEntries(STEPS.map((step) => [step, figure(step)])) as Record<Step, T>

/** Ticks of speech and of silence take turns, so that a slow period of the machine affects both alike. */
export async function timingsOf(
  settings: OfflineSettings,
  circuit: Circuit,
  seconds: number,
): Promise<Timings> {
  const suite = offlineSuiteOf(settings)
  const meeting = new TimedMeeting(suite, await loadOfflineBackend(settings), circuit, settings.sampleRate)
  repeatFor(WARM_UP_SHARE * seconds, () => meeting.tick(true))

  const [speech, silence]: [Tick['ms'][], Tick['ms'][]] = [[], []]
  const once: number[] = []
  let [samples, squares, largest] = [0, 0, 0]
  repeatFor((1 - WARM_UP_SHARE) * seconds, () => {
    for (const ticks of [speech, silence]) {
      const { ms, onceMs, errors } = meeting.tick(ticks === speech)
      ticks.push(ms)
      once.push(onceMs)
      samples += errors.length
      for (const error of errors)
        [squares, largest] = [squares + error ** 2, Math.max(largest, Math.abs(error))]
    }
  })
  meeting.close()

  const timesOf = (ticks: Tick['ms'][], step: Step): number[] => ticks.flatMap((ms) => ms[step])
  return {
    people: meeting.people,
    timesTaken: timesOf(speech, 'add').length,
    speechMs: byStep((step) => spreadOf(timesOf(speech, step))),
    silenceMs: byStep((step) => spreadOf(timesOf(silence, step))),
    typicalMs: {
      ...byStep((step) => spreadOf(timesOf([...speech, ...silence], step)).median),
      once: spreadOf(once).median,
    },
    error: { samples, rms: threeDigits(Math.sqrt(squares / samples)), largest },
  }
}

/** Does the work at least once. */
function repeatFor(seconds: number, work: () => unknown): void {
  const end = performance.now() + 1000 * seconds
  do work()
  while (performance.now() < end)
}
