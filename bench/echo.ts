// Measures echo cancellation. PulseAudio feeds a tab's speaker into its microphone at full level. A bot talks
// in the meeting, and measures how much of its own voice comes back.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { FULL_SCALE, toInt16 } from '@sotto/audio'
import { CommandError } from '@sotto/cli/testing'
import { createHostRecord, Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { type Browser, launch, type Page } from 'puppeteer-core'
import { firefoxObstacle } from '../scripts/firefox.mjs'
import { CHROMIUM } from '../testbed/processes/chromium.ts'
import { launchFirefox } from '../testbed/processes/firefox.ts'
import { microphoneAt, nullSink, type PulseAudio, startPulseAudio } from '../testbed/processes/pulseaudio.ts'
import { spawnServer } from '../testbed/processes/sotto-server.ts'
import { Random } from '../testbed/random.ts'
import { joinAs, waitForSound } from './support/browser.ts'
import { round } from './support/statistics.ts'

const RATE = DEFAULT_SETTINGS.sampleRate
const RAW = ['--raw', '--format=s16le', `--rate=${RATE}`, '--channels=1', '--latency-msec=50']
const BLOCK = RATE / 100
const VOICE_DBFS = -23
const SILENCE_DBFS = -120
const SECONDS = { learning: 2, measuring: 4, ownVoice: 1.5 }
/** Two PulseAudio sinks: one that the microphone hears, and one that it does not. */
const [ROOM, ELSEWHERE] = ['room', 'elsewhere']

const BROWSERS = { chromium: launchChromium, firefox: launchFirefox }
const TRIALS = {
  forcedOff: { cancel: false, choose: false },
  asShipped: { cancel: true, choose: false },
  onChosenSpeaker: { cancel: true, choose: true },
}
type Trial = (typeof TRIALS)[keyof typeof TRIALS]

declare global {
  /** Gives the mean power of the tab's microphone since the last call. */
  // oxlint-disable-next-line no-var
  var takeMicrophonePower: () => number
}

/** Measures the mean power of a signal. */
class PowerMeter {
  #energy = 0
  #count = 0

  add(samples: Float32Array): void {
    for (const sample of samples) this.#energy += sample * sample
    this.#count += samples.length
  }

  /** The mean power since the last call. */
  take(): number {
    const power = this.#energy / this.#count
    this.#energy = this.#count = 0
    return power
  }
}

let botCount = 0

export async function run(): Promise<object> {
  const obstacle = firefoxObstacle()
  if (obstacle) throw new CommandError(obstacle)
  await using stack = new AsyncDisposableStack()
  const server = stack.adopt(await spawnServer(), (started) => started.stop())
  const figures: Record<string, object> = {}
  for (const [name, launchBrowser] of Object.entries(BROWSERS)) {
    await using own = new AsyncDisposableStack()
    const sound = own.adopt(
      await startPulseAudio(nullSink(ROOM), nullSink(ELSEWHERE), microphoneAt(ROOM)),
      (started) => started.stop(),
    )
    await pulse(sound, 'pactl', ['set-default-source', 'microphone'])
    const browser = own.use(await launchBrowser(sound))
    const trials: Record<string, object> = {}
    for (const [title, trial] of Object.entries(TRIALS)) {
      console.error(`Measuring ${name}, ${title}`)
      trials[title] = await measure(server.url, sound, browser, trial)
    }
    figures[name] = { version: await browser.version(), ...trials }
  }
  return figures
}

/** Uses PulseAudio's devices in place of fake ones, and drops Puppeteer's flag that mutes the speaker. */
function launchChromium({ env }: PulseAudio): Promise<Browser> {
  const args = CHROMIUM.args.filter((flag) => flag !== '--use-fake-device-for-media-stream')
  if (process.getuid?.() === 0) args.push('--no-sandbox')
  return launch({ ...CHROMIUM, args, env, ignoreDefaultArgs: ['--mute-audio'], networkEnabled: false })
}

/** Each figure is in dB, relative to the level at which the bot talks. */
async function measure(url: string, sound: PulseAudio, browser: Browser, trial: Trial): Promise<object> {
  await using stack = new AsyncDisposableStack()
  await pulse(sound, 'pactl', ['set-default-sink', trial.choose ? ELSEWHERE : ROOM])
  const speech = babble(SECONDS.learning + SECONDS.measuring + 1, 1)
  let spoken = speech.length
  const [room, returned] = [new PowerMeter(), new PowerMeter()]
  // This starts first, because a new recorder can shift PulseAudio's delay, which a canceller must then relearn.
  stack.use(listenToRoom(sound, room))
  const platform = await nodePlatform({
    microphone: (block) => block.set(speech.subarray(spoken, (spoken += block.length))),
    speaker: (_, samples, { batchMs }) => returned.add(samples.subarray(0, (RATE * batchMs) / 1000)),
  })
  // Each trial has a new name, because a tab mutes itself if a host that it knows comes with another key.
  const name = `Script ${++botCount}`
  const bot = Participant.host(platform, url, { name }, createHostRecord(DEFAULT_SETTINGS))
  stack.defer(() => bot.leave())
  bot.host!.setWaitingRoom(false)
  const page = stack.use(await browser.newPage())
  await page.evaluateOnNewDocument(tapMicrophone, trial.cancel)
  await page.goto(bot.host!.view.inviteLink)
  if (trial.choose) await chooseSpeaker(page, ROOM)
  await joinAs(page, 'Tab')
  await waitForSound(page)

  const takeMicrophone = (): Promise<number> => page.evaluate(() => takeMicrophonePower())
  returned.take()
  spoken = 0
  await sleep(1000 * SECONDS.learning)
  const returnedAtFirstDb = againstVoice(returned.take())
  await takeMicrophone()
  room.take()
  await sleep(1000 * SECONDS.measuring)
  const figures = {
    inTheRoomDb: againstVoice(room.take()),
    returnedAtFirstDb,
    returnedDb: againstVoice(returned.take()),
    beforeOurGateDb: againstVoice(await takeMicrophone()),
  }

  // A dead microphone would return no echo either, so someone in the room must then be heard.
  spoken = speech.length
  await sleep(500)
  returned.take()
  await pulse(sound, 'pacat', [`--device=${ROOM}`, ...RAW], babble(SECONDS.ownVoice, 2))
  return { ...figures, ownVoiceDb: againstVoice(returned.take()) }
}

/** Runs in a tab before the app. It measures before the app's noise gate, which would hide a weak echo. */
function tapMicrophone(cancel: boolean): void {
  let powers: number[] = []
  window.takeMicrophonePower = () => {
    const mean = powers.reduce((sum, power) => sum + power, 0) / powers.length
    powers = []
    return mean
  }
  // oxlint-disable-next-line typescript/unbound-method
  const { createMediaStreamSource } = AudioContext.prototype
  AudioContext.prototype.createMediaStreamSource = function (stream) {
    const source = createMediaStreamSource.call(this, stream)
    const tap = new AnalyserNode(this, { fftSize: 8192 })
    const samples = new Float32Array(tap.fftSize)
    source.connect(tap)
    setInterval(() => {
      tap.getFloatTimeDomainData(samples)
      powers.push(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length)
    }, 100)
    return source
  }
  if (cancel) return
  const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices)
  navigator.mediaDevices.getUserMedia = (constraints) =>
    ask({ audio: { ...(constraints!.audio as MediaTrackConstraints), echoCancellation: false } })
}

async function chooseSpeaker(page: Page, name: string): Promise<void> {
  await page.locator('button::-p-text(Settings)').click()
  const option = await page.waitForSelector(`::-p-xpath(//label[.="Speaker"]/../select/option[.="${name}"])`)
  await option!.evaluate((element) => {
    const select = element.closest('select')!
    select.value = (element as HTMLOptionElement).value
    select.dispatchEvent(new Event('change', { bubbles: true }))
  })
  await page.locator('button::-p-text(Done)').click()
}

async function pulse({ env }: PulseAudio, tool: string, args: string[], input?: Float32Array): Promise<void> {
  const child = spawn(tool, args, { env, stdio: ['pipe', 'ignore', 'inherit'] })
  child.stdin.end(input && new Uint8Array(Int16Array.from(input, toInt16).buffer))
  const [code] = (await once(child, 'close')) as [number | null]
  if (code !== 0) throw new Error(`${tool} failed`)
}

function listenToRoom({ env }: PulseAudio, meter: PowerMeter): Disposable {
  const child = spawn('parec', ['--device=microphone', ...RAW], { env, stdio: ['ignore', 'pipe', 'inherit'] })
  child.stdout.on('readable', () => {
    for (let bytes: Buffer | null; (bytes = child.stdout.read(2 * BLOCK) as Buffer | null);) {
      const samples = new Int16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)
      meter.add(Float32Array.from(samples, (sample) => sample / FULL_SCALE))
    }
  })
  return child
}

/** Synthetic syllables: a gliding pitch through two formants. A browser would remove a steady sound as noise. */
function babble(seconds: number, seed: number): Float32Array {
  const random = new Random(seed)
  const samples = new Float32Array(seconds * RATE)
  for (let start = 0; start < samples.length;) {
    const length = Math.round((RATE * (140 + random.below(160))) / 1000)
    const [pitch, glide] = [100 + random.below(120), random.below(81) - 40]
    const formants = [300 + random.below(500), 900 + random.below(1600)]
    const weights = Array.from({ length: Math.floor(3800 / pitch) }, (_, k) =>
      formants.reduce((sum, hz, n) => sum + 1 / (1 + n) / (1 + (((k + 1) * pitch - hz) / 120) ** 2), 0.02),
    )
    for (let i = 0; i < length && start + i < samples.length; i++) {
      const phase = (2 * Math.PI * i * (pitch + (glide * i) / length / 2)) / RATE
      const voiced = weights.reduce((sum, weight, k) => sum + weight * Math.sin((k + 1) * phase + k * k), 0)
      const breath = (random.below(2001) - 1000) / 10_000
      samples[start + i] = (voiced + breath) * Math.sin((Math.PI * i) / length)
    }
    start += length + Math.round((RATE * random.below(120)) / 1000)
  }
  const meter = new PowerMeter()
  meter.add(samples)
  const gain = Math.sqrt(10 ** (VOICE_DBFS / 10) / meter.take())
  return samples.map((sample) => gain * sample)
}

function againstVoice(power: number): number {
  return round(Math.max(SILENCE_DBFS, 10 * Math.log10(power)) - VOICE_DBFS, 1)
}
