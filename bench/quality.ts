import { FULL_SCALE, resample, toInt16 } from '@sotto/audio'
import { type AudioClip, encryptedSum, readWavFile } from '@sotto/cli/testing'
import { DEFAULT_SETTINGS, SAMPLE_RATES, type Settings } from '@sotto/protocol'
import { mean } from 'simple-statistics'
import { installPesq, pesq } from './quality/pesq.ts'
import { mapValues } from './support/records.ts'
import { round } from './support/statistics.ts'
import type { Recording } from './support/tab-to-tab/audio-taps.ts'
import { recordCalls } from './support/tab-to-tab/record-calls.ts'

const SPEAKERS = [2, 3, 4, 5, 6]
const MIX_SECONDS = 8
const CALL_SECONDS = 16
/** This much of the files is played in a loop. */
const LOOP_SECONDS = 60
const WIDEBAND = 16_000

/** Scores speech quality: of encrypted mixes against plain ones, and from one tab to another. */
export async function run(_: object, files: string[]): Promise<object> {
  const sounds = await Promise.all(files.map(readWavFile))
  installPesq()
  const mixes: Record<string, Record<string, number>> = {}
  for (const sampleRate of SAMPLE_RATES) {
    console.error(`Mixing at ${sampleRate} Hz`)
    const scores: Record<string, number> = {}
    for (const speakers of SPEAKERS)
      scores[`${speakers} speakers`] = await scoreMix(sounds, speakers, sampleRate)
    mixes[`${sampleRate <= WIDEBAND ? 'pesq' : 'snrDb'}At${sampleRate / 1000}kHz`] = scores
  }

  const speech = Float32Array.from(
    sounds.flatMap((sound) => [...resampled(sound, WIDEBAND).subarray(0, WIDEBAND * LOOP_SECONDS)]),
  ).subarray(0, WIDEBAND * LOOP_SECONDS)
  // The file has the fake microphone's own rate, so that Chromium's resampler is not part of the score.
  const recordings = await recordCalls(resample(speech, WIDEBAND, 44_100), 44_100, CALL_SECONDS)
  const tabToTab = mapValues(recordings, ({ sotto, opus }) => ({
    pesq: scoreCall(speech, sotto.speaker),
    opusPesq: scoreCall(speech, opus.speaker),
    microphonePesq: scoreCall(speech, sotto.microphone),
  }))
  return {
    lowestPesqAt16kHz: Math.min(...Object.values(mixes.pesqAt16kHz!)),
    cleanTabToTabPesq: tabToTab.clean.pesq,
    mixes,
    tabToTab,
  }
}

const resampled = ({ samples, sampleRate }: AudioClip, rate: number): Float32Array =>
  resample(samples, sampleRate, rate)

const looped = (samples: Float32Array, from: number, length: number): Float32Array =>
  Float32Array.from({ length }, (_, i) => samples[(from + i) % samples.length]!)

/** The plain mix is in floats, so rounding each voice to 16 bits counts against the encrypted one. */
async function scoreMix(
  sounds: AudioClip[],
  speakers: number,
  sampleRate: Settings['sampleRate'],
): Promise<number> {
  const length = MIX_SECONDS * sampleRate
  // With more speakers than files, a file is used again from a later point.
  const voices = Array.from({ length: speakers }, (_, i) => {
    const from = Math.floor(i / sounds.length) * 3 * sampleRate
    return looped(resampled(sounds[i % sounds.length]!, sampleRate), from, length)
  })
  const plain = Float32Array.from({ length }, (_, i) => voices.reduce((sum, voice) => sum + voice[i]!, 0))
  const tracks = voices.map((voice) => Int16Array.from(voice, toInt16))
  const { samples } = await encryptedSum(tracks, { ...DEFAULT_SETTINGS, sampleRate }, () => {})
  const decrypted = Float32Array.from(plain, (_, i) => samples[i]! / FULL_SCALE)
  if (sampleRate === 8000 || sampleRate === WIDEBAND) return pesq(plain, decrypted, sampleRate)
  const energy = (signal: Float32Array): number => signal.reduce((sum, sample) => sum + sample * sample, 0)
  return round(10 * Math.log10(energy(plain) / energy(plain.map((sample, i) => sample - decrypted[i]!))), 1)
}

/** Finds the part of the file that was playing by its loudness envelope, and scores against that. */
function scoreCall(speech: Float32Array, recording: Recording): number {
  const heard = resampled(recording, WIDEBAND)
  const block = WIDEBAND / 100
  const [whole, part] = [speech, heard].map((signal) => {
    const levels = Array.from({ length: Math.floor(signal.length / block) }, (_, i) =>
      Math.sqrt(Math.hypot(...signal.subarray(i * block, (i + 1) * block))),
    )
    const meanLevel = mean(levels)
    return levels.map((level) => level - meanLevel)
  }) as [number[], number[]]
  const fits = whole.map((_, start) =>
    part.reduce((sum, level, i) => sum + level * whole[(start + i) % whole.length]!, 0),
  )
  // This is within 10 ms, and PESQ does the finer alignment.
  return pesq(looped(speech, fits.indexOf(Math.max(...fits)) * block, heard.length), heard, WIDEBAND)
}
