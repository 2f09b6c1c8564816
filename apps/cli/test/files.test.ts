import { execFileSync, spawnSync } from 'node:child_process'
import {
  chmodSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { readFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { wavHeader } from '@sotto/audio/wav'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { readWavFile, replaceFile } from '../src/files.ts'

let folder, path
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'sotto-'))
  path = join(folder, 'out')
})
afterEach(() => rmSync(folder, { recursive: true }))

describe('replaceFile', () => {
  test('writes through a symbolic link, and keeps the mode', async () => {
    writeFileSync(path, 'old and longer')
    chmodSync(path, 0o640)
    symlinkSync(path, join(folder, 'alias'))
    await replaceFile(join(folder, 'alias'), Buffer.from('new'))
    expect([readFileSync(path, 'utf8'), lstatSync(path).mode & 0o777]).toEqual(['new', 0o640])
    expect(lstatSync(join(folder, 'alias')).isSymbolicLink()).toBe(true)
  })

  test('writes into a pipe, and leaves it a pipe', async () => {
    execFileSync('mkfifo', [path])
    const [text] = await Promise.all([readFile(path, 'utf8'), replaceFile(path, Buffer.from('new'))])
    expect([text, lstatSync(path).isFIFO()]).toEqual(['new', true])
  })

  test('keeps the old file, and no draft, if only part of the new one fits', () => {
    writeFileSync(path, 'precious')
    const module = new URL('../src/files.ts', import.meta.url).href
    // With its signal handled, a limit on the size of files cuts a write short as a full disk does.
    const script = `process.on('SIGXFSZ', () => {})
      const { replaceFile } = await import('${module}')
      await replaceFile(process.argv[1], new Uint8Array(1e6))`
    const limited = ['-c', 'ulimit -f 100 && exec "$@"', 'sh', process.execPath, '-e', script, path]
    expect(spawnSync('sh', limited, { encoding: 'utf8' }).stderr).toContain(`Cannot write ${path}: EFBIG`)
    expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['out'], 'precious'])
  })
})

test('a WAV file of over four hours is refused by its header, even one that is too large to read', async () => {
  const samples = 7 * 3600 * 48_000
  writeFileSync(path, wavHeader(samples, 48_000))
  truncateSync(path, 44 + 2 * samples)
  await expect(readWavFile(path)).rejects.toThrow('longer than the limit of 4 hours')
})
