import { closeSync, openSync, writeSync } from 'node:fs'
import { access, constants, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { decodeWav, WavError, wavHeader } from '@sotto/audio/wav'
import { say, UserError } from './terminal.ts'

const MAX_HOURS = 4
/** A WAV header counts bytes in 32 bits. */
const MAX_RECORDED_SAMPLES = 2 ** 31 - 64

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  ERR_FS_FILE_TOO_LARGE: 'it is larger than 2 GiB',
}

export function fileError(verb: 'read' | 'write', path: string, error: unknown): UserError {
  const { code = '', message } = error as NodeJS.ErrnoException
  return new UserError(`Cannot ${verb} ${path}: ${CAUSES[code] ?? message}.`)
}

export interface Sound {
  sampleRate: number
  samples: Float32Array
}

/** The path `-` is standard input. */
export function readBytes(path: string): Promise<Buffer> {
  return (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error: unknown) => {
    throw fileError('read', path, error)
  })
}

export async function readSound(path: string): Promise<Sound> {
  const bytes = await readBytes(path)
  try {
    const { warnings, ...sound } = decodeWav(bytes)
    for (const warning of warnings) say(`Warning: ${path}: ${warning}`)
    if (sound.samples.length / sound.sampleRate <= MAX_HOURS * 3600) return sound
    throw new UserError(`${path} is longer than the limit of ${MAX_HOURS} hours.`)
  } catch (error) {
    throw error instanceof WavError ? new UserError(`${path}: ${error.message}`) : error
  }
}

/** Fails before the work is done, instead of after it. */
export async function checkWritable(path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined)
  if (existing?.isDirectory()) throw fileError('write', path, { code: 'EISDIR' })
  await access(existing ? path : dirname(path), constants.W_OK).catch((error: unknown) => {
    throw fileError('write', path, error)
  })
}

/** Whatever goes wrong, a file that was there is either whole and old, or whole and new. */
export async function replaceFile(path: string, bytes: Uint8Array): Promise<void> {
  const existing = await stat(path).catch(() => undefined)
  const target = existing?.isFile() ? await realpath(path) : path
  const draft = `${target}.${process.pid}.part`
  try {
    if (existing && !existing.isFile()) return await writeFile(path, bytes)
    await writeFile(draft, bytes, { mode: existing?.mode })
    await rename(draft, target)
  } catch (error) {
    await rm(draft, { force: true })
    throw fileError('write', path, error)
  }
}

/** A WAV file that is whole after every write, so that a recorder that is killed loses nothing. */
export class GrowingWav {
  samples = 0
  readonly #path: string
  readonly #sampleRate: number
  #file: number | undefined

  constructor(path: string, sampleRate: number) {
    this.#path = path
    this.#sampleRate = sampleRate
  }

  append(samples: Int16Array): void {
    if (this.samples + samples.length > MAX_RECORDED_SAMPLES) {
      throw new UserError(`${this.#path} has reached 4 GiB, which is all that a WAV file can hold.`)
    }
    try {
      // A recording of a confidential meeting is for its owner's eyes.
      this.#file ??= openSync(this.#path, 'w', 0o600)
      const header = wavHeader(this.samples + samples.length, this.#sampleRate)
      writeSync(this.#file, samples, 0, samples.byteLength, header.length + 2 * this.samples)
      writeSync(this.#file, header, 0, header.length, 0)
      this.samples += samples.length
    } catch (error) {
      throw fileError('write', this.#path, error)
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file)
  }
}
