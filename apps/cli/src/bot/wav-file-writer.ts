import { appendFileSync, closeSync, fstatSync, openSync, statSync, writeSync } from 'node:fs'
import { wavHeader } from '@sotto/audio/wav'
import { orUndefined } from '@sotto/protocol'
import { fileError, firstNameLike } from '../files.ts'
import { CommandError } from '../terminal.ts'

/** A WAV header counts bytes in 32 bits. */
const MAX_RECORDED_SAMPLES = 2 ** 31 - 64

/** An empty file, as from `mktemp`, counts as free. Any other problem shows when the file is written. */
export function isFree(path: string): boolean {
  const existing = orUndefined(() => statSync(path))
  return !existing?.isFile() || existing.size === 0
}

/** Appending is atomic, so if two recorders both find a name free, at most one of them claims it. */
function claim(path: string, header: Uint8Array): boolean {
  // Only its owner may read a recording of a confidential meeting.
  const file = openSync(path, 'a', 0o600)
  try {
    if (fstatSync(file).size > 0) return false
    appendFileSync(file, header)
    return fstatSync(file).size <= header.length
  } finally {
    closeSync(file)
  }
}

/** Writes a new WAV file that is valid after every append, so that a killed recorder loses nothing. */
export class WavFileWriter {
  samples = 0
  /** The path that was asked for or, if a file is already there, the first free one like it. */
  readonly path: string
  readonly #sampleRate: number
  readonly #file: number

  constructor(wanted: string, sampleRate: number) {
    this.#sampleRate = sampleRate
    try {
      this.path = firstNameLike(wanted, (path) => isFree(path) && claim(path, wavHeader(0, sampleRate)))
      this.#file = openSync(this.path, 'r+')
    } catch (error) {
      throw fileError('write', wanted, error)
    }
  }

  append(samples: Int16Array): void {
    if (this.samples + samples.length > MAX_RECORDED_SAMPLES) {
      throw new CommandError(`${this.path} has reached 4 GiB, which is all that a WAV file can hold.`)
    }
    try {
      const header = wavHeader(this.samples + samples.length, this.#sampleRate)
      writeSync(this.#file, samples, 0, samples.byteLength, header.length + 2 * this.samples)
      writeSync(this.#file, header, 0, header.length, 0)
      this.samples += samples.length
    } catch (error) {
      throw fileError('write', this.path, error)
    }
  }

  close(): void {
    closeSync(this.#file)
  }
}
