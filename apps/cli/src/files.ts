import { copyFileSync, writeFileSync } from 'node:fs'
import { access, constants, open, readFile, stat, writeFile } from 'node:fs/promises'
import { dirname, extname } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { type DecodedWav, decodeWav, leastSeconds, WavError } from '@sotto/audio/wav'
import writeFileAtomic from 'write-file-atomic'
import { CommandError, printStatus } from './terminal.ts'

const MAX_HOURS = 4
const HEADER_BYTES = 1 << 20

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  ERR_FS_FILE_TOO_LARGE: 'it is larger than 2 GiB',
}

export function fileError(verb: 'read' | 'write', path: string, error: unknown): CommandError {
  const { code = '', message } = error as NodeJS.ErrnoException
  return new CommandError(`Cannot ${verb} ${path}: ${CAUSES[code] ?? message}.`)
}

export type AudioClip = Omit<DecodedWav, 'warnings'>

/** The path `-` is standard input. */
function readBytes(path: string): Promise<Buffer> {
  return (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error: unknown) => {
    throw fileError('read', path, error)
  })
}

/** Reads only the start of a file. The rest of the buffer is never touched, and so takes no memory. */
async function secondsByHeader(path: string): Promise<number> {
  const stats = await stat(path)
  if (!stats.isFile()) return 0
  await using file = await open(path)
  const bytes = Buffer.alloc(stats.size)
  await file.read(bytes, 0, Math.min(stats.size, HEADER_BYTES))
  return leastSeconds(bytes)
}

export async function readWavFile(path: string): Promise<AudioClip> {
  const tooLong = new CommandError(`${path} is longer than the limit of ${MAX_HOURS} hours.`)
  // Whatever else is wrong with the file is reported when it is read whole.
  if ((await secondsByHeader(path).catch(() => 0)) > MAX_HOURS * 3600) throw tooLong
  const bytes = await readBytes(path)
  try {
    const { warnings, ...clip } = decodeWav(bytes)
    for (const warning of warnings) printStatus(`Warning: ${path}: ${warning}`)
    if (clip.samples.length / clip.sampleRate <= MAX_HOURS * 3600) return clip
    throw tooLong
  } catch (error) {
    throw error instanceof WavError ? new CommandError(`${path}: ${error.message}`) : error
  }
}

/** Finds an output that cannot be written before the work is done, instead of after it. */
export async function checkWritable(path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined)
  if (existing?.isDirectory()) throw fileError('write', path, { code: 'EISDIR' })
  await access(existing ? path : dirname(path), constants.W_OK).catch((error: unknown) => {
    throw fileError('write', path, error)
  })
}

/** Whatever goes wrong, an existing file is either whole and old, or whole and new. */
export async function replaceFile(path: string, bytes: Uint8Array): Promise<void> {
  const existing = await stat(path).catch(() => undefined)
  try {
    // The library would put a plain file in the place of a device or a pipe, such as /dev/null.
    if (existing && !existing.isFile()) return await writeFile(path, bytes)
    // Its own write overlooks a short count, so on a full disk it would install a truncated file.
    await writeFileAtomic(path, '', { tmpfileCreated: (draft) => writeFileSync(draft, bytes) })
  } catch (error) {
    throw fileError('write', path, error)
  }
}

/** The first accepted name of `path`, and then `path` with -2, -3 and so on before its extension. */
export function firstNameLike(path: string, accepts: (name: string) => boolean): string {
  const extension = extname(path)
  let name = path
  for (let number = 2; !accepts(name); number++)
    name = `${path.slice(0, path.length - extension.length)}-${number}${extension}`
  return name
}

/** If the output is also an input, copies it to a free name first, since an input cannot be made again. */
export async function backUpIfInput(output: string, inputs: readonly string[]): Promise<void> {
  const [target, ...sources] = await Promise.all(
    [output, ...inputs].map((path) => stat(path).catch(() => undefined)),
  )
  if (!target?.isFile() || !sources.some((one) => one?.dev === target.dev && one.ino === target.ino)) return
  const copy = firstNameLike(output, (name) => {
    try {
      copyFileSync(output, name, constants.COPYFILE_EXCL)
      return true
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false
      throw fileError('write', name, error)
    }
  })
  printStatus(`Notice: ${output} is also an input. What it held is now in ${copy}.`)
}
