import { FULL_SCALE, resample, toInt16 } from '@sotto/audio'
import { encodeWav } from '@sotto/audio/wav'
import {
  type OfflineSettings,
  offlineSettingsProblem,
  offlineSuiteOf,
  securityLevelOf,
} from '@sotto/he-wasm/offline'
import {
  DEFAULT_SETTINGS,
  type ElGamalName,
  FRAME_HEADER_BYTES,
  isElGamal,
  type Settings,
  withSuite,
} from '@sotto/protocol'
import { backUpIfInput, checkWritable, readWavFile, replaceFile } from '../files.ts'
import { CommandError, printStatus, progress } from '../terminal.ts'
import { type EncryptedSum, encryptedSum, peakOf } from './encrypted-sum.ts'

export interface MixOptions {
  output: string
  rate: Settings['sampleRate']
  batch: Settings['batchMs']
  level?: Settings['level']
  suite?: Settings['suite'] | ElGamalName
}

export async function mix(paths: string[], options: MixOptions): Promise<void> {
  const { output, rate } = options
  const settings = settingsFor(options)
  const problem = offlineSettingsProblem(settings)
  if (problem) throw new CommandError(problem)
  const capacity = offlineSuiteOf(settings).capacity({ mutes: false, roomSlots: 1 })
  if (paths.length > capacity) throw new CommandError(`At most ${capacity} files can be mixed exactly.`)
  await checkWritable(output)

  const inputs: Float32Array[] = []
  for (const path of paths) {
    const { samples, sampleRate } = await readWavFile(path)
    inputs.push(resample(samples, sampleRate, rate))
  }
  // A float file, or a resampled one, can be too loud for 16 bits by itself.
  const inputGain = 1 / Math.max(1, ...inputs.map(peakOf))
  const tracks = inputs.map((input) => mapToInt16(input, inputGain))

  const sum = await encryptedSum(tracks, settings, progress('Mixing under encryption:'))
  const fits = sum.samples.every((sample) => sample >= -FULL_SCALE && sample < FULL_SCALE)
  const outputGain = fits ? 1 : (FULL_SCALE - 1) / peakOf(sum.samples)
  await backUpIfInput(output, paths)
  await replaceFile(output, encodeWav(mapToInt16(sum.samples, outputGain / FULL_SCALE), rate))

  const gain = inputGain * outputGain
  if (gain < 1) {
    printStatus(
      `Notice: the sum does not fit in 16 bits, so the whole file was scaled by ${gain.toPrecision(4)} (${(20 * Math.log10(gain)).toFixed(1)} dB).`,
    )
  }
  console.log(summary(paths.length, output, settings, sum))
}

function settingsFor({ suite = DEFAULT_SETTINGS.suite, rate, batch, level }: MixOptions): OfflineSettings {
  if (isElGamal(suite)) return { suite, sampleRate: rate, batchMs: batch, level }
  const usual = withSuite(DEFAULT_SETTINGS, suite)
  return { ...usual, sampleRate: rate, batchMs: batch, level: level ?? usual.level }
}

function mapToInt16(samples: ArrayLike<number>, gain: number): Int16Array {
  return new Int16Array(samples.length).map((_, i) => toInt16(samples[i]! * gain))
}

function summary(files: number, output: string, settings: OfflineSettings, sum: EncryptedSum): string {
  const { upBytes, downBytes } = offlineSuiteOf(settings)
  const { suite, sampleRate, batchMs } = settings
  const size = (frames: number, bodyBytes: number): string => {
    const bytes = FRAME_HEADER_BYTES + bodyBytes
    return `${bytes} bytes a frame, ${frames} frames, ${((frames * bytes) / 1e6).toFixed(2)} MB`
  }
  const time = (ms: number, frames: number): string =>
    `${(ms / frames).toFixed(3)} ms a frame, ${ms.toFixed(0)} ms in all`
  return [
    `Wrote ${output}: ${(sum.samples.length / sampleRate).toFixed(2)} s from ${files} ${files === 1 ? 'file' : 'files'}, at ${sampleRate} Hz, ${batchMs} ms and ${securityLevelOf(settings)} bits${suite === 'compact' ? '' : `, with ${suite}`}.`,
    `  up       ${size(sum.framesUp, upBytes)}`,
    `  down     ${size(sum.framesDown, downBytes)}`,
    `  encrypt  ${time(sum.ms.encrypt, sum.framesUp)}`,
    `  mix      ${time(sum.ms.mix, sum.framesUp)}`,
    `  decrypt  ${time(sum.ms.decrypt, sum.framesDown)}`,
  ].join('\n')
}
