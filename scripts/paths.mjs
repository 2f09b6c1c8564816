import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = resolve(fileURLToPath(new URL('..', import.meta.url)))
export const TOOLS = join(ROOT, 'node_modules/.bin')
export const PINNED_NODE = join(TOOLS, 'node')

/** The scripts also run in an installed package, which has no sources and may be read-only. */
export const IS_CHECKOUT = existsSync(join(ROOT, 'apps'))
/** What the package has in place of sources. */
export const DIST = join(ROOT, 'dist')
/** Our workspaces, compiled, and the libraries that they need. npm does not look in here, so it runs none of their scripts. */
export const CARRIED = join(DIST, 'node_modules')

/** The lock and the build stamps. Not in node_modules, which an install may delete. */
export const STATE = join(ROOT, 'scripts/.state')

/** @returns {string} Where fetched programs are kept, for every checkout and install of this user's. */
export function cacheDirectory() {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sotto')
}

/** Where the command was typed. npm moves to the root of the checkout before it runs a script. */
export const USER_DIRECTORY = process.env.INIT_CWD ?? process.cwd()
