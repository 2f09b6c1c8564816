// The library: one small module for each of `exports` in the top package.json.
// `sotto/x` is the workspace `@sotto/x`, unless it is renamed below.
import { dirname, join, relative } from 'node:path'
import { ROOT } from '../paths.mjs'
import { manifestIn } from './manifest.ts'

export interface EntryPoint {
  file: string
  /** The import that it stands for. */
  workspace: string
  code: string
  types: string
}

const RENAMED: Record<string, string> = { './server': '@sotto/sfu-mixer', './suites': '@sotto/he-wasm' }
const PREPARE_SERVER = join(ROOT, 'scripts/installed/prepare-server.mjs')
const REQUIRE_NODE = join(ROOT, 'scripts/installed/require-node.mjs')

export function entryPoints(): EntryPoint[] {
  return Object.entries(manifestIn(ROOT).exports ?? {})
    .filter(([, target]) => target.endsWith('.js'))
    .map(([subpath, target]) => {
      const file = join(ROOT, target)
      const isServer = subpath === './server'
      const workspace = RENAMED[subpath] ?? join('@sotto', subpath)
      const types =
        `export * from '${workspace}'\n` +
        (isServer ? `export * from '${relative(dirname(file), PREPARE_SERVER)}'\n` : '')
      return { file, workspace, types, code: `import '${relative(dirname(file), REQUIRE_NODE)}'\n${types}` }
    })
}
