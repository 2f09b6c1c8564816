import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = resolve(fileURLToPath(new URL('..', import.meta.url)))
export const TOOLS = join(ROOT, 'node_modules/.bin')
export const PINNED_NODE = join(TOOLS, 'node')

/** The scripts also run in an installed package, which has no sources and may be read-only. */
export const IS_CHECKOUT = existsSync(join(ROOT, 'apps'))
/** The compiled code that an installed package has in place of sources. */
export const DIST = join(ROOT, 'dist')
/** The compiled workspaces and their libraries. npm does not look in here, so it runs none of their scripts. */
export const CARRIED = join(DIST, 'node_modules')

/** A checkout's lock and build stamps. They are not in node_modules, which an install may delete. */
export const STATE = join(ROOT, 'scripts/.state')

/** @returns {string} Where fetched programs are kept. All of a user's checkouts and installs share it. */
export function cacheDirectory() {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sotto')
}

/** Where the command was typed. npm moves to the root of the checkout before it runs a script. */
export const USER_DIRECTORY = process.env.INIT_CWD ?? process.cwd()
