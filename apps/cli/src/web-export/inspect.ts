// Works out an exported app's hash from its files, in a folder or as a host serves them.
import { createReadStream } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import { formatMixerFile, MIXER_FILE, parseMixerFile, UserError } from '@sotto/protocol'
import { fileError } from '../files.ts'
import { CommandError } from '../terminal.ts'
import { parseSums, sha256, SUMS_FILE } from './checksums.ts'
import { listFiles } from './folder.ts'
import { PAGES, withMixer, withoutMixer } from './pages.ts'

const MAX_FILE_MIB = 32
const TIMEOUT_MS = 60_000

export interface Inspection {
  hash: string
  mixer: URL | undefined
  paths: string[]
}

export async function inspectFolder(folder: string): Promise<Inspection> {
  const present = await listFiles(folder)
  if (!present.includes(SUMS_FILE)) throw new CommandError(`${folder} holds no exported app.`)
  const found = await inspect((path) => readFromDisk(join(folder, path)))
  const stray = present.find((path) => !found.paths.includes(path))
  if (stray) throw new CommandError(`${folder} holds ${JSON.stringify(stray)}, which is no part of the app.`)
  return found
}

export async function inspectHost(appUrl: URL): Promise<Inspection> {
  const fetched = new Map<string, Buffer>()
  const found = await inspect(async (path) =>
    fetched.set(path, await download(new URL(path, appUrl))).get(path)!,
  )
  // People open these two URLs, and a host could answer them with something other than the checked files.
  for (const url of [appUrl, new URL('join', appUrl)]) {
    const page = await download(url)
    if (!PAGES.some((path) => fetched.get(path)?.equals(page)))
      throw new CommandError(`${url.href} is not one of the app's pages.`)
  }
  return found
}

async function inspect(read: (path: string) => Promise<Buffer>): Promise<Inspection> {
  const sums = await read(SUMS_FILE)
  const listed = parseSums(sums)
  const mixer = mixerIn(await read(MIXER_FILE))
  for (const [path, hash] of listed) {
    const content = await read(path)
    const isPage = PAGES.includes(path)
    const covered = isPage ? withoutMixer(content, mixer) : content
    if (sha256(covered) !== hash || (isPage && !withMixer(covered, mixer).equals(content)))
      throw new CommandError(`${path}${isPage ? ` or ${MIXER_FILE}` : ''} has been changed since the export.`)
  }
  return { hash: sha256(sums), mixer, paths: [...listed.keys(), SUMS_FILE, MIXER_FILE] }
}

/** The hash does not cover this file, so it must hold an address and nothing else. */
function mixerIn(file: Buffer): URL | undefined {
  try {
    const mixer = parseMixerFile(file.toString())
    if (file.toString() === formatMixerFile(mixer)) return mixer
    throw new UserError('invalid', 'It has been changed since the export.')
  } catch (error) {
    throw new CommandError(`${MIXER_FILE}: ${(error as Error).message}`)
  }
}

async function readFromDisk(path: string): Promise<Buffer> {
  try {
    if (!(await lstat(path)).isFile()) throw new Error('it is not a plain file')
    return await readBounded(createReadStream(path))
  } catch (error) {
    throw fileError('read', path, error)
  }
}

async function download(url: URL): Promise<Buffer> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    if (!response.ok) throw new Error(`the host answered with status ${response.status}`)
    const { origin } = new URL(response.url)
    if (origin !== url.origin) throw new Error(`the host sends its visitors on to ${origin}`)
    return await readBounded(response.body as unknown as AsyncIterable<Uint8Array>)
  } catch (error) {
    const { cause = error } = error as Error
    const { message, code } = cause as NodeJS.ErrnoException
    throw new CommandError(`Cannot fetch ${url.href}: ${message || code}.`)
  }
}

async function readBounded(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const pieces: Uint8Array[] = []
  let bytes = 0
  for await (const piece of stream) {
    if ((bytes += piece.length) > MAX_FILE_MIB * 2 ** 20)
      throw new Error(`it is larger than ${MAX_FILE_MIB} MiB`)
    pieces.push(piece)
  }
  return Buffer.concat(pieces)
}
