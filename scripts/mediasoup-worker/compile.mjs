import { spawnSync } from 'node:child_process'
import { availableParallelism, totalmem } from 'node:os'
import { join } from 'node:path'
import { aptInstall, isDebianFamily } from '../apt.mjs'
import { ROOT } from '../paths.mjs'
import { findProgram, runQuietly } from '../processes.mjs'
import { reportProgress, SetupError } from '../report.mjs'
import { MEDIASOUP } from './locate.mjs'

const RECIPE = join(ROOT, 'scripts/mediasoup-worker')
const DEBIAN_TOOLS = ['g++', 'cmake', 'ninja-build', 'pkg-config', 'flatbuffers-compiler']
const DEBIAN_LIBRARIES = ['libssl-dev', 'libuv1-dev', 'libsrtp2-dev', 'libflatbuffers-dev']
const MEMORY_PER_COMPILER = 2 ** 30

/**
 * Compiles the sources in mediasoup's npm package against the system's libraries.
 * @param {string} directory
 * @returns {Promise<string>} The binary.
 */
export async function compileWorker(directory) {
  if (isDebianFamily()) await aptInstall([...DEBIAN_TOOLS, ...DEBIAN_LIBRARIES])
  else requireToolchain()

  reportProgress({ title: 'Compiling the worker', duration: 'only once, about three minutes on two cores' })
  const jobs = Math.min(availableParallelism(), Math.ceil(totalmem() / MEMORY_PER_COMPILER))
  const sources = `-DWORKER_DIR=${MEDIASOUP}/worker`
  await runQuietly('cmake', ['-S', RECIPE, '-B', directory, '-G', 'Ninja', sources])
  await runQuietly('ninja', ['-C', directory, '-j', String(jobs)])
  return join(directory, 'mediasoup-worker')
}

function requireToolchain() {
  const hasTools = ['c++', 'cmake', 'ninja', 'flatc'].every(findProgram)
  const hasLibraries = spawnSync('pkg-config', ['--exists', 'openssl', 'libuv', 'libsrtp2']).status === 0
  if (hasTools && hasLibraries) return
  throw new SetupError(
    'Compiling the worker needs a C++20 compiler, CMake, Ninja, pkg-config, flatc, and the headers of ' +
      'OpenSSL 3, libuv, libsrtp 2 and FlatBuffers. Install them and try again, or set ' +
      'MEDIASOUP_WORKER_BIN to a worker built elsewhere.',
  )
}
