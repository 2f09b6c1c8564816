import { accessSync, chmodSync, constants, copyFileSync, mkdirSync, renameSync } from 'node:fs'
import { cacheDirectory } from './paths.mjs'
import { SetupError } from './report.mjs'

/**
 * Asked before a download or a build, so that neither is wasted.
 * @returns {string} The cache's folder.
 */
export function writableCache() {
  const directory = cacheDirectory()
  try {
    mkdirSync(directory, { recursive: true })
    accessSync(directory, constants.W_OK)
    return directory
  } catch (error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (error)
    throw new SetupError(
      `Something has yet to be fetched, and ${directory} cannot be written to (${code}). Set XDG_CACHE_HOME to ` +
        'a folder that can, or have its owner run `sotto prepare` with the same XDG_CACHE_HOME.',
    )
  }
}

/**
 * Copies and then renames, so that another process never sees half a program.
 * @param {string} program
 * @param {string} cached
 */
export function addToCache(program, cached) {
  const partial = `${cached}.${process.pid}`
  copyFileSync(program, partial)
  // Root may prepare what a service's user runs.
  chmodSync(partial, 0o755)
  renameSync(partial, cached)
}
