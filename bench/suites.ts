import { CommandError } from '@sotto/cli/testing'
import { offlineSettingsProblem, offlineSuiteOf, securityLevelOf } from '@sotto/he-wasm/offline'
import { BATCH_TIMES_MS, DEFAULT_SETTINGS, type Settings } from '@sotto/protocol'
import { type AesFigures, aesFigures } from './suites/aes.ts'
import { publishedFigures, SOURCES } from './suites/published-results.ts'
import { type RealTime, realTime } from './suites/real-time.ts'
import { type Timings, timingsOf } from './suites/timings.ts'
import { ROOMS, type SuiteVariant, variantsMatching } from './suites/variants.ts'

export { plots } from './suites/plots.ts'

const MOST_SECONDS = 120
/** The last two are for the classic suites. */
const BATCHES = [...BATCH_TIMES_MS, 80, 150] as const
/** Another batch time needs only medians, and gets this share of the time. */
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

export async function run({ seconds }: { seconds: number }, words: string[]): Promise<Figures> {
  if (seconds < 1 || seconds > MOST_SECONDS) throw new CommandError(`--seconds is from 1 to ${MOST_SECONDS}.`)
  const entries = variantsMatching(words)
  const aes = { 128: aesFigures(DEFAULT_SETTINGS), 256: aesFigures({ ...DEFAULT_SETTINGS, level: 256 }) }
  const suites: Figures['suites'] = {}
  for (const [i, entry] of entries.entries()) {
    console.error(`${i + 1} of ${entries.length}: ${entry.name}`)
    suites[entry.name] = await measure(entry, seconds, aes[securityLevelOf(entry.settings) > 128 ? 256 : 128])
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
    // A classic suite works on whole ciphertexts however little they hold, so one measurement serves for all.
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
