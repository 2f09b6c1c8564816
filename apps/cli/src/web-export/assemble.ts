import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { formatMixerFile, MIXER_FILE } from '@sotto/protocol'
import { CommandError } from '../terminal.ts'
import { type Files, formatSums, sha256, SUMS_FILE } from './checksums.ts'
import { listFiles } from './folder.ts'
import { pageAt, PAGES, withMixer } from './pages.ts'

/** Left out: a host might serve them in place of the checked files, and they vary with the compressor. */
const PRECOMPRESSED = /\.(gz|br)$/

/** The files for a static host, from the built app in `webRoot`. The hash does not depend on `mixer`. */
export async function assembleExport(webRoot: string, mixer?: URL): Promise<{ files: Files; hash: string }> {
  const files: Files = new Map()
  for (const path of await listFiles(webRoot))
    if (!PRECOMPRESSED.test(path) && path !== MIXER_FILE) files.set(path, await readFile(join(webRoot, path)))
  const builtPage = files.get('index.html')
  if (!builtPage) throw new CommandError(`There is no built app in ${webRoot}. Run \`npm run build\`.`)
  for (const path of PAGES) files.set(path, pageAt(path, builtPage))
  const sums = formatSums(files)

  for (const path of PAGES) files.set(path, withMixer(files.get(path)!, mixer))
  files.set(MIXER_FILE, Buffer.from(formatMixerFile(mixer)))
  files.set(SUMS_FILE, sums)
  return { files, hash: sha256(sums) }
}
