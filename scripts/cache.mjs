import { accessSync, chmodSync, constants, copyFileSync, mkdirSync, renameSync } from 'node:fs'
import { cacheDirectory, IS_CHECKOUT, STATE } from './paths.mjs'
import { SetupError } from './report.mjs'

/**
 * Call this before a download or a build, so that it fails before the work is done instead of after.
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

/** @returns {string} A folder for setup's lock and temporary files. An installed package may be read-only. */
export function writableStateDirectory() {
  if (!IS_CHECKOUT) return writableCache()
  mkdirSync(STATE, { recursive: true })
  return STATE
}

/**
 * Copies and then renames, so that another process never sees half a program.
 * @param {string} program
 * @param {string} cached
 */
export function addToCache(program, cached) {
  const partial = `${cached}.${process.pid}`
  copyFileSync(program, partial)
  // Root may fill the cache for a service that runs as another user.
  chmodSync(partial, 0o755)
  renameSync(partial, cached)
}
