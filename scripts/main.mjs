// The entry point of the npm scripts. It prepares what a command needs, and then runs the command.
// Everything imported from here must work on Node 20.0 with no dependencies installed.
import { browser } from './browser.mjs'
import { kernel, resampler, webApp } from './builds.mjs'
import { packages, pinnedNode } from './dependencies.mjs'
import { firefox } from './firefox.mjs'
import { launch, preparedEnvironment } from './launch.mjs'
import { mediasoupWorker } from './mediasoup-worker/step.mjs'
import { forgetOuterNpm, isInstallInCheckout, refuseGlobalInstallFromGit } from './npm-context.mjs'
import { PINNED_NODE, ROOT } from './paths.mjs'
import { prepare } from './prepare.mjs'
import { run } from './processes.mjs'
import { reportingFailure, SetupError } from './report.mjs'
import { needsWorker, subcommandIn } from './subcommand.mjs'
import { testServers } from './test-servers.mjs'
import { webKit } from './webkit.mjs'

const BASICS = [packages, pinnedNode, kernel, resampler]
const BUILD = [...BASICS, webApp]
const SERVER = [...BUILD, mediasoupWorker]
const WITH_CHROMIUM = [...SERVER, browser]
const EVERYTHING = [...WITH_CHROMIUM, firefox, webKit, testServers]
const BENCHMARKS_WITHOUT_SERVER = ['mixer', 'suites', 'noise', 'hops', 'plan', 'meetings', 'cheating', 'fuzz']

/** The tests start Node about a hundred times, and its compile cache halves the cost of each start. */
const testOptions = () =>
  /** @type {const} */ ({
    env: { NODE_COMPILE_CACHE: `${ROOT}/node_modules/.cache/node`, ...preparedEnvironment() },
    stdio: 'inherit',
  })

/** @type {Record<string, (args: string[]) => Promise<void>>} */
const COMMANDS = {
  build: () => prepare(BUILD),
  setup: () => prepare(EVERYTHING),

  // This is npm's `prepare` script, the only one that npm runs both for `npm pack` and for a git install.
  async package() {
    refuseGlobalInstallFromGit()
    if (isInstallInCheckout()) return
    forgetOuterNpm()
    await prepare(BUILD)
    await run(PINNED_NODE, ['scripts/package/build.ts'])
  },

  async sotto(args) {
    const needsApp = ['export-web', 'check-web'].includes(subcommandIn(args) ?? '')
    await prepare(needsWorker(args) ? SERVER : needsApp ? BUILD : BASICS)
    await launch('apps/cli/src/main.ts', args)
  },

  async bench(args) {
    const name = subcommandIn(args)
    if (name === undefined || BENCHMARKS_WITHOUT_SERVER.includes(name)) await prepare(BASICS)
    else if (name === 'load') await prepare(SERVER)
    else if (name === 'cluster') await prepare([...SERVER, testServers])
    else await prepare(name === 'echo' ? EVERYTHING : WITH_CHROMIUM)
    await launch('bench/main.ts', args)
  },

  async test() {
    await prepare(EVERYTHING)
    const options = testOptions()
    await Promise.all(['lint', 'typecheck'].map((script) => run('npm', ['run', script], options)))
    await run('vitest', ['run', '--testNamePattern', '^(?!.*@long)'], options)
    await run('playwright', ['test', '--grep-invert', '@long'], options)
  },

  async 'test:long'(args) {
    await prepare(EVERYTHING)
    // Arguments choose among the browser tests.
    if (args.length === 0)
      await run('vitest', ['run', '--project', 'testbed', '--testNamePattern', '@long'], testOptions())
    await run('playwright', ['test', '--grep', '@long', ...args], testOptions())
  },

  async 'test:package'(args) {
    await prepare(WITH_CHROMIUM)
    await run('playwright', ['test', '--config', 'e2e/package', ...args], testOptions())
  },
}

await reportingFailure(async () => {
  const [name = '', ...args] = process.argv.slice(2)
  const command = COMMANDS[name]
  if (!command) throw new SetupError(`Expected one of: ${Object.keys(COMMANDS).join(', ')}.`)
  await command(args)
})
