import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { SetupError } from './report.mjs'

/** @import { Step } from './prepare.mjs' */

/** Names inside an input directory that never affect a build. */
const IRRELEVANT = /^(node_modules|dist)$|\.(test|spec)\.tsx?$/

/**
 * A build step that is skipped while its inputs and its output are unchanged since it last succeeded.
 * @param {object} options
 * @param {string} options.title
 * @param {string[]} options.inputs Files and directories, which need not exist.
 * @param {string} options.output
 * @param {string} options.stamp The file that holds the hashes of the last success.
 * @param {() => Promise<void>} options.build
 * @returns {Step}
 */
export function cachedStep({ title, inputs, output, stamp, build }) {
  return {
    title,
    isDone: () => existsSync(stamp) && readFileSync(stamp, 'utf8') === hashOf(inputs) + hashOf([output]),
    async perform() {
      // Hashed first, so that an edit made during the build causes another build.
      const inputHash = hashOf(inputs)
      rmSync(stamp, { force: true })
      await build()
      if (!existsSync(output)) throw new SetupError(`The build did not produce ${output}.`)
      mkdirSync(dirname(stamp), { recursive: true })
      writeFileSync(stamp, inputHash + hashOf([output]))
    },
  }
}

/**
 * @param {string[]} paths
 * @returns {string}
 */
function hashOf(paths) {
  const hash = createHash('sha256')
  for (const file of paths.flatMap(filesAt)) {
    const content = readFileSync(file)
    hash.update(`${file}\0${content.length}\0`).update(content)
  }
  return hash.digest('hex')
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesAt(path) {
  const entry = statSync(path, { throwIfNoEntry: false })
  if (!entry?.isDirectory()) return entry?.isFile() ? [path] : []
  return readdirSync(path)
    .filter((name) => !IRRELEVANT.test(name))
    .sort()
    .flatMap((name) => filesAt(join(path, name)))
}
