import type { Dirent } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileError } from '../files.ts'
import { CommandError } from '../terminal.ts'
import type { Files } from './checksums.ts'

/** An export has far fewer files. The limit keeps a mistyped folder, such as /, from being read in full. */
const MAX_LISTED = 1000

/** Lists a folder recursively. A symbolic link counts as a file, and a missing folder as empty. */
export async function listFiles(folder: string): Promise<string[]> {
  const files: string[] = []
  const prefixes = ['']
  for (const prefix of prefixes) {
    for (const entry of await entriesOf(join(folder, prefix))) {
      if (entry.isDirectory()) prefixes.push(`${prefix}${entry.name}/`)
      else files.push(prefix + entry.name)
    }
    if (files.length + prefixes.length > MAX_LISTED)
      throw new CommandError(`${folder} holds more than ${MAX_LISTED} things, so it is no exported app.`)
  }
  return files
}

function entriesOf(folder: string): Promise<Dirent[]> {
  return readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return []
    throw error.code === 'ENOTDIR'
      ? new CommandError(`${folder} is not a folder.`)
      : fileError('read', folder, error)
  })
}

/** All is written before anything is replaced, so a full disk leaves the `earlier` files as they were. */
export async function replaceFiles(folder: string, files: Files, earlier: readonly string[]): Promise<void> {
  let draft: string | undefined
  try {
    await mkdir(folder, { recursive: true })
    draft = await mkdtemp(join(folder, '.draft-'))
    const entries = [...files].sort(([a], [b]) => Number(a.endsWith('.html')) - Number(b.endsWith('.html')))
    for (const [index, [, content]] of entries.entries()) await writeFile(join(draft, String(index)), content)
    // Pages go last, since the folder may be live.
    for (const [index, [path]] of entries.entries()) {
      await mkdir(dirname(join(folder, path)), { recursive: true })
      await rename(join(draft, String(index)), join(folder, path))
    }
    for (const path of earlier) if (!files.has(path)) await rm(join(folder, path))
  } catch (error) {
    throw fileError('write', folder, error)
  } finally {
    if (draft) await rm(draft, { recursive: true, force: true })
  }
}
