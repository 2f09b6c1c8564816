// Runs the examples of docs/library.md, unchanged, against the installed package.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { decodeWav } from '@sotto/audio/wav'
import { OLDEST_NODE } from '../../scripts/installed/node-version.mjs'
import { manifestIn } from '../../scripts/package/manifest.ts'
import { PINNED_NODE, ROOT, TOOLS } from '../../scripts/paths.mjs'
import { amplitudeAt } from '../../testbed/tones.ts'
import { expect } from '../support/fixtures.ts'
import { test } from './fixtures.ts'

const IMPORTS = Object.keys(manifestIn(ROOT).exports)
  .filter((subpath) => subpath !== './package.json')
  .map((subpath) => join('sotto', subpath))

function saveExamples(project) {
  const guide = readFileSync(join(ROOT, 'docs/library.md'), 'utf8')
  return [...guide.matchAll(/^```ts\n(?:\/\/ (\S+)\n)?(.*?)^```/gms)].map(([, name, code]) => {
    expect(name, 'an example starts with the name of its file').toBeDefined()
    writeFileSync(join(project, name), code)
    return name
  })
}

test("the guide's examples compile strictly, and hold a meeting", async ({ machine, project }) => {
  const examples = saveExamples(project)
  writeFileSync(
    join(project, 'types.mts'),
    IMPORTS.map((name, i) => `export * as entry${i} from '${name}'\n`).join('') +
      // This passes only if the types are real ones, and not `any`.
      "import { DEFAULT_SETTINGS } from 'sotto/protocol'\nimport { createHostRecord } from 'sotto/client'\n" +
      "// @ts-expect-error\ncreateHostRecord({ ...DEFAULT_SETTINGS, sampleRate: 'fast' })\n",
  )
  const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')]
  const tsc = [
    PINNED_NODE,
    join(TOOLS, 'tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'esnext',
    ...types,
  ]
  await machine.succeed(project, [...tsc, '--outDir', 'out', 'types.mts', ...examples])

  const example = (name, ...args) => [PINNED_NODE, `out/${name}.mjs`, ...args]
  const server = await machine.start(project, example('server', '0'))
  const host = await machine.start(project, example('host', server.url))
  await Promise.all([
    machine.succeed(project, example('guest', host.url, 'Ada', '440')),
    machine.succeed(project, example('guest', host.url, 'Ben', '660')),
  ])
  expect(await host.closed, host.stderr).toBe(0)

  const { samples, sampleRate } = decodeWav(readFileSync(join(project, 'Ada.wav')))
  const window = sampleRate / 5
  const loudest = (hz) =>
    Math.max(
      ...Array.from({ length: Math.floor(samples.length / window) }, (_, i) =>
        amplitudeAt(hz, samples.subarray(i * window, (i + 1) * window), sampleRate),
      ),
    )
  expect(loudest(660), 'Ada hears Ben').toBeGreaterThan(0.07)
  expect(loudest(440), 'and not herself').toBeLessThan(0.02)
})

test('on a Node that is too old, each import says so', async ({ machine, project }) => {
  const { stdout } = await machine.succeed(project, ['node', '--print', 'process.versions.node'])
  test.skip(parseInt(stdout, 10) >= OLDEST_NODE, "This machine's own Node is new enough.")
  for (const name of IMPORTS) {
    const { code, stderr } = await machine.run(project, [
      'node',
      '--input-type=module',
      '--eval',
      `import '${name}'`,
    ])
    expect({ name, code, stderr }).toEqual({
      name,
      code: 1,
      stderr: expect.stringContaining(`needs Node ${OLDEST_NODE}`),
    })
  }
})
