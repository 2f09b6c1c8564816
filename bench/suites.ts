import { CommandError } from '@sotto/cli/testing'
import { offlineSettingsProblem, offlineSuiteOf, securityLevelOf } from '@sotto/he-wasm/offline'
import { BATCH_TIMES_MS, DEFAULT_SETTINGS, type Settings } from '@sotto/protocol'
import { type AesFigures, aesFigures } from './suites/aes.ts'
import { publishedFigures, SOURCES } from './suites/published-results.ts'
import { mixerMs, type RealTime, realTime } from './suites/real-time.ts'
import { type Timings, timingsOf } from './suites/timings.ts'
import { ROOMS, type SuiteVariant, variantsMatching } from './suites/variants.ts'
import { type BarChart, barChart, lineChart } from './support/charts.ts'

const MAX_SECONDS = 120
/** The batch times to report. Only the classic suites allow the last two. */
const BATCHES = [...BATCH_TIMES_MS, 80, 150] as const
/** Batch times other than the default need only medians, so they are timed for this share of `--seconds`. */
const BRIEF_SHARE = 0.15
/** A chart stays legible with up to seven series. These are the quickest of each kind at 128 bits. */
const IN_LINES = /^(compact-128-|bfv-128-(basic|ssm)|ckks-128-(ssm|brp))/

interface SuiteFigures extends Timings {
  upBytes: number
  downBytes: number
  /** Against AES-128, or AES-256 for a suite of 256 bits. */
  encryptTimesAes: number
  batches: Record<string, RealTime>
  paper?: object
}

interface Figures {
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
    const baseline = aes[securityLevelOf(variant.settings) > 128 ? 256 : 128]
    suites[variant.name] = await measure(variant, seconds, baseline)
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

export function plots({ suites, aes, batchMs }: Figures): Record<string, string> {
  const categories = Object.keys(suites)
  const series = (name: string, value: (suite: SuiteFigures) => number): BarChart['series'][number] => ({
    name,
    values: Object.values(suites).map(value),
  })
  const lines = Object.entries(suites)
    .filter(([name]) => categories.length <= 7 || IN_LINES.test(name))
    .map(([name, { batches }]) => ({
      name,
      points: Object.entries(batches)
        .map(([ms, { largestMeeting }]): [number, number] => [Number.parseInt(ms), largestMeeting])
        .filter(([, people]) => people > 0),
    }))
    .filter(({ points }) => points.length > 0)

  return {
    'suites-bytes': barChart({
      title: `One frame of ${batchMs} ms`,
      unit: 'KB',
      categories,
      series: [
        series('Up', ({ upBytes }) => upBytes / 1000),
        series('Down', ({ downBytes }) => downBytes / 1000),
      ],
      reference: { label: 'AES, one voice', value: aes[128].bytes / 1000 },
    }),
    'suites-time': barChart({
      title: `CPU time for one person's frame of ${batchMs} ms`,
      unit: 'Milliseconds',
      categories,
      series: [
        series('Mixer: check, add and render', ({ typicalMs }) => mixerMs(typicalMs)),
        series('Member: encrypt and decrypt', ({ typicalMs }) => typicalMs.encrypt + typicalMs.decrypt),
      ],
      reference: { label: 'One batch time', value: batchMs },
    }),
    ...(lines.length > 0 && {
      'suites-people': lineChart({
        title: 'The largest meeting that one CPU core could mix, with no transport',
        x: { label: 'Batch time in ms (log scale)', type: 'log', ticks: [10, 20, 30, 40, 80, 150] },
        unit: 'People',
        series: lines,
      }),
    }),
  }
}
