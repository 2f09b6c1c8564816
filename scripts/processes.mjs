import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  accessSync,
  closeSync,
  constants as fileModes,
  openSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs'
import { constants } from 'node:os'
import { delimiter, join } from 'node:path'
import { writableStateDirectory } from './cache.mjs'
import { ROOT } from './paths.mjs'
import { SetupError } from './report.mjs'

/** @import { SpawnOptions } from 'node:child_process' */

const STOP_SIGNALS = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])

/** A stop signal, such as Ctrl-C, interrupted a program. */
class StoppedError extends SetupError {}

/**
 * Runs a program to its end, and forwards stop signals to it so that it does not outlive this process.
 * @param {string} program
 * @param {string[]} args
 * @param {SpawnOptions} options
 * @returns {Promise<{ exitCode: number, stoppedBy: NodeJS.Signals | undefined }>}
 */
export async function supervise(program, args, options) {
  const child = spawn(program, args, options)
  /** @type {NodeJS.Signals | undefined} */
  let stoppedBy
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    stoppedBy = signal
    child.kill(signal)
  }
  for (const signal of STOP_SIGNALS) process.on(signal, forward)
  try {
    const [code, signal] = await once(child, 'exit')
    return { exitCode: code ?? exitCodeOf(signal), stoppedBy }
  } catch (error) {
    throw new SetupError(`Could not start ${program}: ${String(error)}`)
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, forward)
  }
}

/**
 * Runs a program that must succeed, and shows its output. By default all of that goes to stderr.
 * @param {string} program
 * @param {string[]} args
 * @param {SpawnOptions} [options]
 */
export async function run(program, args, options) {
  const { exitCode, stoppedBy } = await supervise(program, args, {
    cwd: ROOT,
    stdio: ['ignore', process.stderr, process.stderr],
    ...options,
  })
  if (stoppedBy) throw new StoppedError(`Stopped by ${stoppedBy}.`, exitCodeOf(stoppedBy))
  if (exitCode !== 0) throw new SetupError(`\`${[program, ...args].join(' ')}\` failed.`, exitCode)
}

/**
 * Like `run`, but shows the program's output only if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {SpawnOptions} [options]
 */
export async function runQuietly(program, args, options) {
  // A file keeps stdout and stderr in order, and unlike a pipe it needs no reader: a daemon that apt starts
  // may hold it open. It is unlinked at once, so that nothing is left behind however this process ends.
  const path = join(writableStateDirectory(), `output-${process.pid}`)
  const [writer, reader] = [openSync(path, 'w'), openSync(path, 'r')]
  rmSync(path)
  try {
    await run(program, args, { ...options, stdio: ['ignore', writer, writer] })
  } catch (error) {
    const output = readFileSync(reader, 'utf8').trimEnd()
    if (output && !(error instanceof StoppedError)) process.stderr.write(`${output}\n`)
    throw error
  } finally {
    closeSync(writer)
    closeSync(reader)
  }
}

/** @returns {string[]} */
export function searchPath() {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean)
}

/**
 * @param {string} name
 * @returns {string | undefined}
 */
export function findProgram(name) {
  return searchPath()
    .map((directory) => join(directory, name))
    .find(isExecutable)
}

/**
 * @param {string} path
 * @returns {boolean}
 */
export function isExecutable(path) {
  try {
    accessSync(path, fileModes.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/**
 * The exit code that a shell reports for a process that this signal killed.
 * @param {NodeJS.Signals} signal
 * @returns {number}
 */
function exitCodeOf(signal) {
  return 128 + constants.signals[signal]
}
