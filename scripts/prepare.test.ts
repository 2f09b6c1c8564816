import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test } from 'vitest'

let directory: string
const at = (path: string) => join(directory, path)

// A copy of the scripts with no sources and no dependencies beside it, as in an installed package.
beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'sotto-test-'))
  cpSync(import.meta.dirname, at('scripts'), { recursive: true, filter: (path) => !path.endsWith('.state') })
  mkdirSync(at('bin'))
})
afterEach(() => rmSync(directory, { recursive: true }))

function start(body: string) {
  const program = `
    import { aptInstall } from './scripts/apt.mjs'
    import { prepare } from './scripts/prepare.mjs'
    import { runQuietly } from './scripts/processes.mjs'
    import { reportingFailure } from './scripts/report.mjs'
    const step = (title, script, more) =>
      ({ title, isDone: () => false, perform: () => runQuietly('sh', ['-c', script]), ...more })
    await reportingFailure(async () => { ${body} })`
  const child = spawn(process.execPath, ['--input-type=module', '--eval', program], {
    cwd: directory,
    env: { PATH: `${at('bin')}:${process.env.PATH}`, XDG_CACHE_HOME: at('cache') },
  })
  const output = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (output[stream] += text))
  return { child, output, result: once(child, 'close').then(([code]) => ({ code, ...output })) }
}

const fakeProgram = (name: string, script: string) =>
  writeFileSync(at(`bin/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 })

test('each step that runs prints one line, and none of its output', async () => {
  const { result } = start(`await prepare([
    step('Quick', 'seq 100000; echo warning >&2'),
    step('Done already', 'exit 1', { isDone: () => true }),
    step('Slow', 'echo more', { duration: 'about an hour' }),
  ])`)
  expect(await result).toEqual({
    code: 0,
    stdout: '',
    stderr: 'sotto: Quick…\nsotto: Slow (about an hour)…\n',
  })
  expect(readdirSync(at('cache/sotto'))).toEqual(['lock'])
})

test('a step that fails prints all of its own output, in order, and ends the setup', async () => {
  const script = 'echo first; echo second >&2; seq 100000; printf last; exit 3'
  const { result } = start(`await prepare([step('A', 'echo hidden'), step('B', '${script}'), step('C', '')])`)
  const { code, stdout, stderr } = await result
  const lines = stderr.trimEnd().split('\n')
  expect([code, stdout, lines.length]).toEqual([3, '', 100_006])
  expect(lines.slice(0, 5)).toEqual(['sotto: A…', 'sotto: B…', 'first', 'second', '1'])
  expect(lines.slice(-2)).toEqual(['last', `sotto: \`sh -c ${script}\` failed.`])
})

test('a program that is missing is named', async () => {
  const { result } = start(`await runQuietly('no-such-compiler', [])`)
  expect(await result).toMatchObject({ code: 1, stderr: expect.stringContaining('start no-such-compiler') })
})

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const)('%s stops the program, and prints no log', async (signal, code) => {
  const { child, result } = start(`await prepare([step('A', 'echo hidden; echo $$ >pid; exec sleep 60')])`)
  const pid = () => Number(readFileSync(at('pid'), 'utf8'))
  await expect.poll(pid, { timeout: 20_000 }).toBeGreaterThan(0)
  child.kill(signal)
  expect(await result).toEqual({ code, stdout: '', stderr: `sotto: A…\nsotto: Stopped by ${signal}.\n` })
  expect(() => process.kill(pid(), 0)).toThrow('ESRCH')
})

test("the question and sudo's prompt are shown, and apt's output is not", async () => {
  fakeProgram('dpkg-query', 'exit 1')
  fakeProgram('apt-get', 'echo "$*" | tee -a apt-calls')
  fakeProgram('sudo', '[ -e logged-in ] || echo Password: >&2; touch logged-in; exec "$@"')
  const { child, output, result } = start(`
    process.getuid = () => 1000
    process.stdin.isTTY = process.stderr.isTTY = true
    await aptInstall(['cmake'])`)
  await expect.poll(() => output.stderr, { timeout: 20_000 }).toContain('Install cmake with sudo apt-get?')
  child.stdin.end('y\n')
  const { code, stderr } = await result
  expect(code).toBe(0)
  expect(stderr).toMatch(/Password:\nsotto: Installing cmake \(.*minutes\)…\n$/)
  expect(readFileSync(at('apt-calls'), 'utf8')).toMatch(/update\n.*install .*cmake\n$/)
})
