import { CommandError } from '@sotto/cli/testing'
import { offlineSettingsProblem, offlineSuiteOf, securityLevelOf } from '@sotto/he-wasm/offline'
import { BATCH_TIMES_MS, DEFAULT_SETTINGS, type Settings } from '@sotto/protocol'
import { type AesFigures, aesFigures } from './suites/aes.ts'
import { publishedFigures, SOURCES } from './suites/published-results.ts'
import { type RealTime, realTime } from './suites/real-time.ts'
import { type Timings, timingsOf } from './suites/timings.ts'
import { ROOMS, type SuiteVariant, variantsMatching } from './suites/variants.ts'

export { plots } from './suites/plots.ts'

const MAX_SECONDS = 120
/** The batch times to report. Only the classic suites allow the last two. */
const BATCHES = [...BATCH_TIMES_MS, 80, 150] as const
/** Batch times other than the default need only medians, so they are timed for this share of `--seconds`. */
const BRIEF_SHARE = 0.15

export interface SuiteFigures extends Timings {
  upBytes: number
  downBytes: number
  /** Against AES-128, or AES-256 for a suite of 256 bits. */
  encryptTimesAes: number
  batches: Record<string, RealTime>
  paper?: object
}

export interface Figures {
  sampleRate: number
  batchMs: number
  rooms: number
  secondsForEach: number
  suites: Record<string, SuiteFigures>
  aes: Record<Settings['level'], AesFigures>
  papers: typeof SOURCES
}

/** Times each step of each suite on one CPU core, beside AES and the published figures. */
export async function run({ seconds }: { seconds: number }, words: string[]): Promise<Figures> {
  if (seconds < 1 || seconds > MAX_SECONDS) throw new CommandError(`--seconds is from 1 to ${MAX_SECONDS}.`)
  const variants = variantsMatching(words)
  const aes = { 128: aesFigures(DEFAULT_SETTINGS), 256: aesFigures({ ...DEFAULT_SETTINGS, level: 256 }) }
  const suites: Figures['suites'] = {}
  for (const [i, variant] of variants.entries()) {
    console.error(`${i + 1} of ${variants.length}: ${variant.name}`)
    suites[variant.name] = await measure(
      variant,
      seconds,
      aes[securityLevelOf(variant.settings) > 128 ? 256 : 128],
    )
  }
  const { sampleRate, batchMs } = DEFAULT_SETTINGS
  return { sampleRate, batchMs, rooms: ROOMS, secondsForEach: seconds, suites, aes, papers: SOURCES }
}

async function measure(
  { name, settings, circuit }: SuiteVariant,
  seconds: number,
  aes: AesFigures,
): Promise<SuiteFigures> {
  const suite = offlineSuiteOf(settings)
  const timings = await timingsOf(settings, circuit, seconds)
  const batches: SuiteFigures['batches'] = {}
  for (const batchMs of BATCHES) {
    const other = { ...settings, batchMs }
    if (offlineSettingsProblem(other)) continue
    // A classic suite works on whole ciphertexts however little they hold, so it need not be timed again.
    const isAlike = offlineSuiteOf(other).upBytes === suite.upBytes
    const { typicalMs } = isAlike ? timings : await timingsOf(other, circuit, BRIEF_SHARE * seconds)
    batches[`${batchMs} ms`] = realTime(typicalMs, batchMs, suite.capacity(circuit))
  }
  const paper = publishedFigures(name, suite.frameSamples)
  return {
    upBytes: suite.upBytes,
    downBytes: suite.downBytes,
    ...timings,
    encryptTimesAes: Math.round(timings.speechMs.encrypt.median / aes.speechMs.encrypt.median),
    batches,
    ...(paper && { paper }),
  }
}
