import { Limiter } from './limiter.ts'
import { clamp } from './pcm.ts'
import { WindowedMinimum } from './windowed-minimum.ts'

const BLOCK_MS = 10
/** The noise floor is the quietest block of the last two seconds. */
const FLOOR = { periodBlocks: 25, periods: 8 }
/** In dB: how far a voice stands above the floor. */
const VOICE_OVER_FLOOR = 11
/** In dBFS. Steady sound opens the gate above `anything`, and a pure tone already above `tone`. */
const STEADY = { anything: -35, tone: -55 }
const TONE_RESIDUE = 0.002
const QUIETEST = -70

const GATE = { closedGain: 0.03, holdMs: 350, openMs: 1.5, closeMs: 60, senseMs: 4 }

const TARGET_DBFS = -23
/** What is left of an echo can pass for a faint voice, and must not raise the gain. */
const FAINTEST_VOICE_DBFS = -50
const GAIN_DB = { least: -12, most: 20, tolerated: 1.5, upPerBlock: 0.12, downPerBlock: 0.25 }
/** The level is the mean over about this much speech. */
const MEMORY_BLOCKS = 500
const FIRST_BLOCKS = 20

const toPower = (dB: number): number => 10 ** (dB / 10)

/**
 * Automatic gain control and a noise gate for the sender's voice. A listener gets only the sum of all voices,
 * and so can apply neither. It gives one sample for each that it takes, whatever they hold.
 */
export class Leveller {
  readonly #perMs: number
  readonly #limiter: Limiter
  readonly #floor = new WindowedMinimum(FLOOR.periods, 0)
  #blocks = 0
  /** Sums over the current block. In a pure tone x₀ + x₂ is a fixed multiple of x₁, which they test. */
  #count = 0
  #power = 0
  #outerPower = 0
  #product = 0
  #x1 = 0
  #x2 = 0

  #threshold = toPower(STEADY.anything)
  #envelope = 0
  #holdSamples = 0
  #gate = GATE.closedGain

  #voicePower = 0
  #voiceBlocks = 0
  #wantedDb = 0
  #gainDb = 0
  #nextGain = 1
  #gain = 1

  constructor(sampleRate: number) {
    this.#perMs = sampleRate / 1000
    this.#limiter = new Limiter(sampleRate, 0.98)
  }

  /** Works in place. */
  process(samples: Float64Array): void {
    const perMs = this.#perMs
    for (let i = 0; i < samples.length; i++) {
      const sample = samples[i]!
      const outer = sample + this.#x2
      this.#power += this.#x1 * this.#x1
      this.#outerPower += outer * outer
      this.#product += outer * this.#x1
      this.#x2 = this.#x1
      this.#x1 = sample
      if (++this.#count === BLOCK_MS * perMs) this.#endBlock()

      // The small constant prevents denormal numbers, which would make silence slower to process than speech.
      this.#envelope += (sample * sample + 1e-20 - this.#envelope) / (GATE.senseMs * perMs)
      if (this.#envelope > this.#threshold) this.#holdSamples = GATE.holdMs * perMs
      else if (this.#holdSamples > 0) this.#holdSamples--
      if (this.#holdSamples > 0) this.#gate += (1 - this.#gate) / (GATE.openMs * perMs)
      else this.#gate += (GATE.closedGain / Math.max(1, this.#gain) - this.#gate) / (GATE.closeMs * perMs)
      this.#gain += (this.#nextGain - this.#gain) / (BLOCK_MS * perMs)
      samples[i] = sample * this.#gate * this.#gain
    }
    this.#limiter.process(samples)
  }

  #endBlock(): void {
    const power = this.#power / this.#count
    const isTone = this.#outerPower - this.#product ** 2 / this.#power < TONE_RESIDUE * this.#power
    this.#count = this.#power = this.#outerPower = this.#product = 0
    if (++this.#blocks % FLOOR.periodBlocks === 0) this.#floor.nextPeriod()
    this.#floor.add(power)

    const voiceFrom = Math.max(toPower(QUIETEST), this.#floor.level * toPower(VOICE_OVER_FLOOR))
    this.#threshold = Math.min(voiceFrom, toPower(isTone ? STEADY.tone : STEADY.anything))
    if (!isTone && power > Math.max(voiceFrom, toPower(FAINTEST_VOICE_DBFS))) this.#followVoice(power)
  }

  /** The gain moves only while there is a voice, so noise is never turned up. */
  #followVoice(power: number): void {
    this.#voiceBlocks = Math.min(MEMORY_BLOCKS, this.#voiceBlocks + 1)
    this.#voicePower += (power - this.#voicePower) / this.#voiceBlocks
    if (this.#voiceBlocks < FIRST_BLOCKS) return
    const idealDb = clamp(TARGET_DBFS - 10 * Math.log10(this.#voicePower), GAIN_DB.least, GAIN_DB.most)
    this.#wantedDb = clamp(this.#wantedDb, idealDb - GAIN_DB.tolerated, idealDb + GAIN_DB.tolerated)
    this.#gainDb += clamp(this.#wantedDb - this.#gainDb, -GAIN_DB.downPerBlock, GAIN_DB.upPerBlock)
    this.#nextGain = 10 ** (this.#gainDb / 20)
  }
}
