import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'vite'
import { expect, onTestFinished, test } from 'vitest'

const pathOf = (url) => fileURLToPath(new URL(url, import.meta.url))

// npm's own Node may be 20, which lacks the feature. On a later one it is turned off.
const node = process.env.npm_node_execpath ?? process.execPath
const version = execFileSync(node, ['--version'], { encoding: 'utf8' }).trim()
const flags = version.startsWith('v20.')
  ? ['--experimental-wasm-relaxed-simd']
  : ['--no-experimental-wasm-exnref']

test(`encryption is exact on Node ${version} without try_table, where node-seal’s own module does not load`, async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sotto-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  // The sources find their WebAssembly two or three folders up.
  const outDir = join(folder, 'a/b/c')
  mkdirSync(outDir, { recursive: true })
  for (const parent of [folder, join(folder, 'a')]) symlinkSync(pathOf('../../dist'), join(parent, 'dist'))
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: {
      ssr: pathOf('exercise.ts'),
      outDir,
      rolldownOptions: { output: { entryFileNames: 'exercise.mjs' } },
    },
  })
  const original = pathOf('../../../../node_modules/node-seal/dist/seal_allows.wasm')
  const output = execFileSync(node, [...flags, join(outDir, 'exercise.mjs'), original], { encoding: 'utf8' })
  expect(JSON.parse(output)).toEqual({ hasTryTable: false, wrong: [0, 0], queryPieces: 1 })
})
