import { execFileSync, spawn } from 'node:child_process'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { toInt16 } from '@sotto/audio'
import { encodeWav } from '@sotto/audio/wav'
import { createHostRecord, Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import type { Page } from 'puppeteer-core'
import { delaysOf, probeNoise } from '../network/delay-probe.ts'
import { joinAs, launchBrowser, press, waitForSound } from '../support/browser.ts'
import { quantile, round } from '../support/statistics.ts'
import { prepareTaps, record, type Recording } from '../support/tab-to-tab/audio-taps.ts'
import { processesOf } from './processor-time.ts'

const { sampleRate, batchMs } = DEFAULT_SETTINGS
const FRAME_SAMPLES = (sampleRate * batchMs) / 1000
const SETTLE_MS = 9000
const SECONDS = 30
const BUSY_LOOPS = 2
/** Longer than the whole measurement, so that no piece of it comes twice. */
const NOISE_SECONDS = 90

/** A tab and a bot play noise to each other, while the tab's browser shares one CPU core with two busy loops. */
export async function measureStarved(url: string): Promise<object> {
  await using stack = new AsyncDisposableStack()
  const folder = stack.adopt(await mkdtemp(join(tmpdir(), 'sotto-')), (path) => rm(path, { recursive: true }))
  const file = join(folder, 'microphone.wav')
  const noise = probeNoise(NOISE_SECONDS, sampleRate)
  await writeFile(file, encodeWav(Int16Array.from(noise.toReversed(), toInt16), sampleRate))
  const bot = await startNoiseBot(url, noise)
  stack.defer(() => bot.participant.leave())
  const browser = stack.use(await launchBrowser(`--use-file-for-fake-audio-capture=${file}`))
  const page = await browser.newPage()
  await prepareTaps(page, 'microphone', 'speaker')
  await page.goto(bot.participant.host!.view.inviteLink)
  await joinAs(page, 'Guest')
  await waitForSound(page)

  for (const { id } of await processesOf(browser))
    execFileSync('taskset', ['-a', '-p', '-c', '0', String(id)])
  const loop = ['-c', '0', 'timeout', String(NOISE_SECONDS), 'sh', '-c', 'while :; do :; done']
  // Linux shares a core equally between sessions, so each loop gets its own, as the browser has.
  for (let i = 0; i < BUSY_LOOPS; i++)
    stack.adopt(spawn('taskset', loop, { detached: true }), (child) => void child.kill())
  await sleep(SETTLE_MS)
  const from = Date.now()
  const [microphone, speaker] = await Promise.all([
    record(page, 'microphone', SECONDS),
    record(page, 'speaker', SECONDS),
  ])
  const [played, heard] = [delaysOf(bot.saidSince(from), speaker), delaysOf(microphone, bot.heard())]
  const found = (pieces: (number | undefined)[]): number[] => pieces.filter((delay) => delay !== undefined)
  return {
    playedPercentWhenStarved: round((100 * found(played).length) / played.length, 1),
    heardPercentWhenStarved: round((100 * found(heard).length) / heard.length, 1),
    delayP95MsWhenStarved: Math.round(quantile(found(played), 0.95)),
    lanesWhenStarved: Number(/(\d) lanes/.exec(await connectionText(page))?.[1] ?? 1),
  }
}

async function connectionText(page: Page): Promise<string> {
  await page.$eval('button.mark', (mark) => mark.click())
  await press(page, 'Connection')
  return (await page.waitForSelector('section[aria-label=Connection]'))!.evaluate(
    (panel) => panel.textContent,
  )
}

interface NoiseBot {
  participant: Participant
  saidSince(date: number): Recording
  heard(): Recording
}

const recordingOf = (samples: Float32Array, startedAt: number): Recording => ({
  samples,
  sampleRate,
  timeOf: (seconds) => startedAt + 1000 * seconds,
})

async function startNoiseBot(url: string, noise: Float32Array): Promise<NoiseBot> {
  const heard = new Float32Array(noise.length)
  let said = 0
  let saidFrom = 0
  let first: { tick: number; at: number } | undefined
  const platform = await nodePlatform({
    microphone(block) {
      block.set(noise.subarray(said, (said += block.length)))
      saidFrom = Date.now() - (1000 * said) / sampleRate
    },
    speaker(tick, samples) {
      first ??= { tick, at: Date.now() }
      const start = (tick - first.tick) * FRAME_SAMPLES
      samples.forEach((sample, i) => (heard[start + i]! += sample))
    },
  })
  const participant = Participant.host(platform, url, { name: 'Host' }, createHostRecord(DEFAULT_SETTINGS))
  participant.host!.setWaitingRoom(false)
  return {
    participant,
    saidSince: (date) =>
      recordingOf(noise.subarray(Math.round(((date - saidFrom) * sampleRate) / 1000), said), date),
    heard: () => recordingOf(heard, first!.at),
  }
}
