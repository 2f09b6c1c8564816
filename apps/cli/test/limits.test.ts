import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'

const main = fileURLToPath(new URL('../src/main.ts', import.meta.url))
const serve = (...flags) =>
  spawnSync(process.execPath, [main, 'serve', ...flags], { encoding: 'utf8', timeout: 60_000 })

test('the manual gives every limit’s flag, with the default that it has', () => {
  const manual = readFileSync(new URL('../../../docs/limits.md', import.meta.url), 'utf8')
  const stated = [...manual.matchAll(/`(--max-[\w-]+)` +\| ([\d,]+) ([KMG]?)/g)].map(
    ([, flag, count, unit]) => [
      flag,
      Number(count.replaceAll(',', '')) * 1024 ** ' KMG'.indexOf(unit || ' '),
    ],
  )
  const real = [...serve('--help').stdout.matchAll(/(--max-[\w-]+)[^(]*\(default:\s+(\d+)/g)]
  expect(real.length).toBeGreaterThan(10)
  expect(stated).toEqual(real.map(([, flag, usual]) => [flag, Number(usual)]))
})

test.each([
  [['--max-people', '0'], 'people in one meeting is a whole number from 1 to 16384'],
  [['--max-mask-bytes', '1e3'], 'is a whole number'],
  [['--token', 'short'], 'at least 16 characters'],
  [['--allow-origin', 'app.example/'], 'is not an origin'],
])('serve refuses %j with the reason', (flags, words) => {
  expect(serve('--port', '0', ...flags)).toMatchObject({ status: 1, stderr: expect.stringContaining(words) })
})
