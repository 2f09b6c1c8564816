import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { encodeWav } from '@sotto/audio/wav'
import { afterAll, expect, test } from 'vitest'

const main = fileURLToPath(new URL('../src/main.ts', import.meta.url))
const cwd = mkdtempSync(join(tmpdir(), 'sotto-'))
afterAll(() => rmSync(cwd, { recursive: true }))
const sotto = (line) =>
  spawnSync(process.execPath, [main, ...line.split(' ')], { cwd, encoding: 'utf8', timeout: 60_000 })

test('mix gives the exact sum under ElGamal', () => {
  const ramp = (step) =>
    encodeWav(
      Int16Array.from({ length: 200 }, (_, i) => step * (i - 100)),
      8000,
    )
  writeFileSync(join(cwd, 'a.wav'), ramp(300))
  writeFileSync(join(cwd, 'b.wav'), ramp(-77))
  const { stdout } = sotto('mix a.wav b.wav -o out.wav --suite elgamal-p224 --rate 8000 --batch 10')
  expect(stdout).toMatch(/112 bits, with elgamal-p224[^]*up +11889 bytes a frame/)
  expect(readFileSync(join(cwd, 'out.wav'))).toEqual(Buffer.from(ramp(223)))
})

test.each([
  ['mix a.wav -o out.wav --suite elgamal-p256 --level 256', 'has a security level of 128 bits'],
  ['mix a.wav -o out.wav --suite elgamal-p256 --batch 80', 'batches of at most 40 ms'],
  ['bot link --suite elgamal-p256', 'no meeting uses it. It works in `sotto mix`'],
])('%s is refused with the reason', (line, words) => {
  expect(sotto(line)).toMatchObject({ status: 1, stderr: expect.stringContaining(words) })
})
