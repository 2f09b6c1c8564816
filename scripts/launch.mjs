import { delimiter, join } from 'node:path'
import { workerPath } from './mediasoup-worker/locate.mjs'
import { PINNED_NODE, ROOT, TOOLS, USER_DIRECTORY } from './paths.mjs'
import { searchPath, supervise } from './processes.mjs'

/** @returns {NodeJS.ProcessEnv} An environment in which children find the pinned Node and the worker. */
export function preparedEnvironment() {
  return {
    ...process.env,
    PATH: [TOOLS, ...searchPath()].join(delimiter),
    MEDIASOUP_WORKER_BIN: workerPath(),
  }
}

/**
 * Runs one of our programs on the pinned Node, as if the user had started it directly.
 * @param {string} entryPoint
 * @param {string[]} args
 */
export async function launch(entryPoint, args) {
  const nodeArgs = [join(ROOT, entryPoint), ...args]
  const env = preparedEnvironment()
  process.chdir(USER_DIRECTORY)
  // execve replaces this process, so signals and the exit code need no forwarding. Node 20 lacks it, but
  // runs only a checkout's first command: after that, npm finds the pinned Node first.
  process.execve?.(PINNED_NODE, [PINNED_NODE, ...nodeArgs], env)
  const { exitCode } = await supervise(PINNED_NODE, nodeArgs, { env, stdio: 'inherit' })
  process.exitCode = exitCode
}
