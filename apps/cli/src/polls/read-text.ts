import { isUtf8 } from 'node:buffer'
import { createReadStream } from 'node:fs'
import { fileError } from '../files.ts'
import { CommandError } from '../terminal.ts'

const ENCODINGS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** Reads a file as editors and spreadsheets save it. It stops at the limit. The path `-` is standard input. */
export async function readText(path: string, mostBytes: number): Promise<string> {
  const chunks: Buffer[] = []
  let length = 0
  try {
    for await (const chunk of (path === '-'
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk)
      if ((length += chunk.length) > mostBytes) break
    }
  } catch (error) {
    throw fileError('read', path, error)
  }
  if (length > mostBytes) throw new CommandError(`${path}: it is larger than ${mostBytes / 2 ** 20} MiB.`)
  const bytes = Buffer.concat(chunks)
  const encoding =
    ENCODINGS[bytes.subarray(0, 2).toString('hex')] ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252')
  return new TextDecoder(encoding).decode(bytes)
}
