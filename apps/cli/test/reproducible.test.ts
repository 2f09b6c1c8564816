import { execFile } from 'node:child_process'
import { cp, mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { assembleExport } from '../src/web-export/assemble.ts'
import { listFiles } from '../src/web-export/folder.ts'
import { sha256 } from '../src/web-export/checksums.ts'

const run = promisify(execFile)
const ROOT = resolve(import.meta.dirname, '../../..')
const NOT_SOURCES = /^(\..*|node_modules|dist|test-results)$/

/** Another checkout, whose sources have new dates. Gives its built app. */
async function buildIn(folder, env) {
  const filter = (path) => path === ROOT || !NOT_SOURCES.test(basename(path))
  await cp(ROOT, folder, { recursive: true, filter })
  // Vite's names depend on where the dependencies lie in the checkout, so a symbolic link will not do.
  const dependencies = [join(ROOT, 'node_modules'), folder]
  await run('cp', ['-al', ...dependencies]).catch(() => run('cp', ['-af', ...dependencies]))
  await run(process.execPath, ['build-kernel.mjs'], { cwd: join(folder, 'packages/audio') })
  await run(process.execPath, [join(folder, 'node_modules/vite/bin/vite.js'), 'build'], {
    cwd: join(folder, 'apps/web'),
    env: { ...process.env, ...env },
  })
  return join(folder, 'apps/web/dist')
}

async function hashesIn(folder) {
  const paths = await listFiles(folder)
  return new Map(
    await Promise.all(paths.map(async (path) => [path, sha256(await readFile(join(folder, path)))])),
  )
}

test('two builds, in different folders and at different times, give the same bytes and one hash', async () => {
  const scratch = await mkdtemp(join(tmpdir(), 'sotto-'))
  onTestFinished(() => rm(scratch, { recursive: true }))
  const first = await buildIn(join(scratch, 'one'), { NODE_ENV: 'production', TZ: 'UTC' })
  const second = await buildIn(join(scratch, 'some where/else'), {
    NODE_ENV: 'development',
    TZ: 'Asia/Tokyo',
  })

  expect(await hashesIn(second)).toEqual(await hashesIn(first))
  expect((await assembleExport(second)).hash).toBe((await assembleExport(first)).hash)
})
