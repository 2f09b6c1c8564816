// The list of an exported app's files, as `sha256sum` writes it. The app's hash is the hash of this list.
import { createHash } from 'node:crypto'
import { CommandError } from '../terminal.ts'

export const SUMS_FILE = 'SHA256SUMS'
const MAX_FILES = 200
/** No part of a path starts with a dot, so none leads out of the folder. */
const LINE = /^([0-9a-f]{64}) {2}(\w[\w.-]*(?:\/\w[\w.-]*)*)\n$/

/** File contents by relative path, with `/` as the separator. */
export type Files = Map<string, Buffer>

export function sha256(content: Buffer): string {
  return createHash('sha256').update(content).digest('hex')
}

export function formatSums(files: Files): Buffer {
  const paths = [...files.keys()].sort()
  return Buffer.from(paths.map((path) => `${sha256(files.get(path)!)}  ${path}\n`).join(''))
}

export function parseSums(sums: Buffer): Map<string, string> {
  const lines = sums.toString().split(/(?<=\n)/)
  if (lines.length > MAX_FILES) throw new CommandError(`${SUMS_FILE} lists more than ${MAX_FILES} files.`)
  return new Map(
    lines.map((line, index) => {
      const [, hash, path] = LINE.exec(line) ?? []
      if (!hash || !path) throw new CommandError(`Line ${index + 1} of ${SUMS_FILE} is damaged.`)
      return [path, hash]
    }),
  )
}
