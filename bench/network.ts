import { delaysOf, probeNoise } from './network/delay-probe.ts'
import { mapValues } from './support/records.ts'
import { median, quantile, round } from './support/statistics.ts'
import { recordCalls, type CallRecordings } from './support/tab-to-tab/record-calls.ts'

const SECONDS = 20
const NOISE_RATE = 48_000

interface CallResult {
  playedPercent: number
  delayMedianMs: number
  delayP95Ms: number
  pieces: number
}

/** Measures delay and loss from one tab to another on several networks, beside a plain Opus call. */
export async function run(): Promise<object> {
  const noise = probeNoise(30, NOISE_RATE)
  const recordings = await recordCalls(noise, NOISE_RATE, SECONDS)
  const fallback = await recordCalls(noise, NOISE_RATE, SECONDS, { webRtc: false })
  const links = mapValues(recordings, ({ sotto, opus }) => ({ ...resultOf(sotto), opus: resultOf(opus) }))
  return {
    cleanDelayP95Ms: links.clean.delayP95Ms,
    playedPercentAt3Loss: links.loss3.playedPercent,
    delayP95MsAt3Loss: links.loss3.delayP95Ms,
    links,
    cleanOverWebSocket: resultOf(fallback.clean.sotto),
  }
}

function resultOf({ microphone, speaker }: CallRecordings['sotto']): CallResult {
  const pieces = delaysOf(microphone, speaker)
  const delays = pieces.filter((delay) => delay !== undefined)
  return {
    playedPercent: round((100 * delays.length) / pieces.length, 1),
    delayMedianMs: Math.round(median(delays)),
    delayP95Ms: Math.round(quantile(delays, 0.95)),
    pieces: pieces.length,
  }
}
