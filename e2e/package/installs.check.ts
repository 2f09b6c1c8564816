import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { decodeWav, encodeWav } from '@sotto/audio/wav'
import { ROOT } from '../../scripts/paths.mjs'
import { expect, TONES } from '../support/fixtures.ts'
import { voicesIn } from '../support/tone-listener.ts'
import { test } from './fixtures.ts'
import { megabytesOf, processTree } from './process-tree.ts'

const READY_MS = 3000
const IDLE_MEGABYTES = 200
const NOBODY = { uid: 65_534, gid: 65_534 }
const SERVE = ['serve', '--port', '0']
/** The browsers load the same machine, and the server would otherwise refuse them as too busy. */
const SERVE_TABS = [...SERVE, '--max-load-percent', '1000']

function writeTone(file, name) {
  const tone = Int16Array.from(
    { length: 16_000 },
    (_, i) => 3277 * Math.sin((2 * Math.PI * TONES[name] * i) / 16_000),
  )
  writeFileSync(file, encodeWav(tone, 16_000))
}

/** Starts the installed command as a service manager would, and checks its start-up time and memory. */
async function measureIdleServer(machine, sotto, options) {
  const server = await machine.start(machine.home, [sotto, ...SERVE], options)
  expect((await fetch(server.url)).status).toBe(200)
  await sleep(2000)
  const processes = processTree(server.child.pid)
  console.log(
    `    Ready in ${server.readyMs} ms. Idle, its ${processes.length} processes take ${megabytesOf(processes)} MB.`,
  )
  expect(server.stderr).not.toContain('sotto:')
  expect(processes, 'the server and its worker, with no launcher').toHaveLength(2)
  expect.soft(server.readyMs).toBeLessThan(READY_MS)
  expect.soft(megabytesOf(processes)).toBeLessThan(IDLE_MEGABYTES)
  server.child.kill('SIGTERM')
  expect(await server.closed).toBe(0)
}

test('installed from the tarball, it carries three tabs and a bot, and the server loads no code that holds a key', async ({
  machine,
  tarball,
  project,
  threeTabsMeet,
}) => {
  console.log(`    The tarball has ${(statSync(tarball).size / 1e6).toFixed(1)} MB.`)
  const list = join(project, 'modules.txt')
  const env = { NODE_OPTIONS: `--import "${join(ROOT, 'e2e/package/note-modules.mjs')}"`, MODULE_LIST: list }
  const server = await machine.start(project, ['npx', 'sotto', ...SERVE_TABS], { env })
  const { host, link } = await threeTabsMeet(server.url)

  writeTone(join(project, 'dev.wav'), 'Dev')
  machine.spawn(project, ['npx', 'sotto', 'bot', link, '--name', 'Dev', '--play', 'dev.wav', '--loop'])
  await host.button('Admit Dev').click({ timeout: 60_000 })
  await host.hears('Dev')
  await host.page.close()

  const modules = readFileSync(list, 'utf8')
  expect(modules).toContain('he-wasm/src/mixer/kernel.js')
  expect(modules).not.toMatch(/he-wasm\/src\/member|@sotto\/(client|audio)|node-datachannel/)
  expect(modules).not.toContain(`${ROOT}/`)
  expect(await (await fetch(`${server.url}THIRD-PARTY-NOTICES.txt`)).text()).toContain('Microsoft SEAL')

  await test.step('stopping npx stops the server', async () => {
    server.child.kill('SIGTERM')
    await server.closed
    await expect(fetch(server.url)).rejects.toThrow()
  })
})

test('installed from a git URL, it carries three tabs', async ({ machine, threeTabsMeet }) => {
  const project = machine.folder('from-git')
  await machine.succeed(project, [
    'npm',
    'install',
    `git+file://${await machine.copyOfCheckout('repository')}`,
  ])
  await machine.succeed(project, ['npx', 'sotto', 'prepare'])
  await measureIdleServer(machine, join(project, 'node_modules/.bin/sotto'))
  await threeTabsMeet((await machine.start(project, ['npx', 'sotto', ...SERVE_TABS])).url)
})

test('installed into a prefix with no scripts, it runs as a user who can write nowhere', async ({
  machine,
  tarball,
}) => {
  const prefix = machine.folder('prefix')
  const sotto = join(prefix, 'bin/sotto')
  await machine.succeed(machine.home, [
    'npm',
    'install',
    '--global',
    '--prefix',
    prefix,
    '--ignore-scripts',
    tarball,
  ])
  await machine.succeed(machine.home, [sotto, 'prepare'])
  const isRoot = process.getuid() === 0
  const service = { ...(isRoot && NOBODY), env: { HOME: '/nonexistent' } }
  if (!isRoot) await machine.succeed(machine.home, ['chmod', '-R', 'a-w', 'prefix', 'cache'])
  try {
    await measureIdleServer(machine, sotto, service)

    const server = await machine.start(machine.home, [sotto, ...SERVE], service)
    const second = await machine.run(
      machine.home,
      [sotto, 'serve', '--port', new URL(server.url).port],
      service,
    )
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('already in use') })

    const unprepared = await machine.run(machine.home, [sotto, ...SERVE], {
      ...service,
      env: { XDG_CACHE_HOME: prefix },
    })
    expect(unprepared).toMatchObject({ code: 1, stderr: expect.stringContaining('`sotto prepare`') })
  } finally {
    await machine.succeed(machine.home, ['chmod', '-R', 'u+w', 'prefix', 'cache'])
  }
})

test('every subcommand is there, and mix adds two files', async ({ machine, project }) => {
  const help = async (...command) => (await machine.succeed(project, [...command, '--help'])).stdout
  expect(await help('npx', 'sotto')).toBe(await help(process.execPath, join(ROOT, 'apps/cli/src/main.ts')))

  for (const name of ['Ada', 'Ben']) writeTone(join(project, `${name}.wav`), name)
  await machine.succeed(project, ['npx', 'sotto', 'mix', 'Ada.wav', 'Ben.wav', '-o', 'sum.wav'])
  const { samples, sampleRate } = decodeWav(readFileSync(join(project, 'sum.wav')))
  expect(voicesIn(samples, sampleRate)).toEqual(['Ada', 'Ben'])

  writeFileSync(join(project, 'short.wav'), encodeWav(new Int16Array(160).fill(100), 16_000))
  // Only the ElGamal suites load mcl-wasm, so this shows that the package carries it.
  await machine.succeed(project, [
    'npx',
    'sotto',
    'mix',
    'short.wav',
    '--suite',
    'elgamal-p224',
    '--rate',
    '8000',
    '--batch',
    '10',
    '-o',
    'sum.wav',
  ])

  for (const file of ['LICENSE', 'dist/THIRD-PARTY-NOTICES.txt'])
    expect(existsSync(join(project, 'node_modules/sotto', file)), file).toBe(true)
})

test('it exports the app that the checkout builds, with the notices', async ({ machine, project }) => {
  await machine.succeed(project, ['npx', 'sotto', 'export-web', 'site'])
  expect(readFileSync(join(project, 'site/THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain('Microsoft SEAL')
  await machine.succeed(project, [process.execPath, join(ROOT, 'apps/cli/src/main.ts'), 'check-web', 'site'])
})

test('doctor finds nothing wrong with the install', async ({ machine, project }) => {
  const { stdout } = await machine.run(project, ['npx', 'sotto', 'doctor'])
  expect(stdout).toContain('Sotto works on this machine.')
})

test('a global install from git, which npm would leave broken, is refused with a remedy', async ({
  machine,
}) => {
  const url = `git+file://${await machine.copyOfCheckout('repository-for-prefix')}`
  const prefix = machine.folder('prefix-from-git')
  const { code, stderr } = await machine.run(machine.home, [
    'npm',
    'install',
    '--global',
    '--prefix',
    prefix,
    url,
  ])
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('Pack it first') })
})

test('a copy that was packed with scripts off says so', async ({ machine }) => {
  const clone = await machine.copyOfCheckout('unbuilt')
  // `npm pack --ignore-scripts` cannot make such a copy, because npm 10 runs `prepare` anyway.
  await machine.succeed(clone, ['rm', '-r', 'apps', 'packages'])
  const { code, stderr } = await machine.run(clone, ['bin/sotto', ...SERVE])
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('never built') })
})
