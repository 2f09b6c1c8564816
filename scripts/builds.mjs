import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { cachedStep } from './cached-step.mjs'
import { ROOT, STATE } from './paths.mjs'
import { runQuietly } from './processes.mjs'

const KERNEL = 'packages/he-wasm/dist/kernel.wasm'
const SEAL = 'packages/he-wasm/dist/seal.wasm'
const RESAMPLER = 'packages/audio/dist/kernel.ts'

export const kernel = cachedStep({
  title: 'Building the mixing kernel',
  inputs: [
    'packages/he-wasm/kernel',
    'packages/he-wasm/strip-exceptions.mjs',
    'packages/he-wasm/package.json',
  ].map(inCheckout),
  output: inCheckout(KERNEL),
  stamp: join(STATE, 'kernel'),
  build: () => buildWorkspace('packages/he-wasm'),
})

export const resampler = cachedStep({
  title: 'Building the resampler',
  inputs: ['packages/audio/kernel', 'packages/audio/build-kernel.mjs'].map(inCheckout),
  output: inCheckout(RESAMPLER),
  stamp: join(STATE, 'resampler'),
  build: () => buildWorkspace('packages/audio'),
})

export const webApp = cachedStep({
  title: 'Building the web app',
  inputs: [
    'apps/web',
    ...packageSources(),
    KERNEL,
    SEAL,
    RESAMPLER,
    'package-lock.json',
    'tsconfig.base.json',
    'LICENSE',
    'scripts/notices',
  ].map(inCheckout),
  output: inCheckout('apps/web/dist/index.html'),
  stamp: join(STATE, 'web'),
  build: () => buildWorkspace('apps/web'),
})

/** @returns {string[]} */
function packageSources() {
  return readdirSync(inCheckout('packages'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => [`packages/${name}/src`, `packages/${name}/package.json`])
}

/** @param {string} workspace */
async function buildWorkspace(workspace) {
  // An inherited NODE_ENV, such as a test runner's, would bundle React's development build.
  await runQuietly('npm', ['run', '-s', 'build', '-w', workspace], {
    env: { ...process.env, NODE_ENV: 'production' },
  })
}

/**
 * @param {string} path
 * @returns {string}
 */
function inCheckout(path) {
  return join(ROOT, path)
}
