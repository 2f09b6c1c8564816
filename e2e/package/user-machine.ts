import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, copyFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { workerName, workerPath } from '../../scripts/mediasoup-worker/locate.mjs'
import { ROOT } from '../../scripts/paths.mjs'
import { searchPath } from '../../scripts/processes.mjs'

/** Environment variables that npm and our scripts set for a test. A user's shell has none of them. */
const OURS =
  /^(npm_(?!config_(registry|cafile|https?_proxy)$).*|INIT_CWD|NODE|NODE_COMPILE_CACHE|MEDIASOUP_WORKER_BIN|FORCE_COLOR)$/

/** Imitates a user's machine: folders outside the checkout, the system's Node, and an empty cache. */
export class UserMachine {
  home = mkdtempSync(join(tmpdir(), 'sotto-package-'))
  env: NodeJS.ProcessEnv
  #started: { child: ChildProcess; closed: Promise<unknown> }[] = []

  constructor() {
    chmodSync(this.home, 0o755)
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OURS.test(name))),
      PATH: searchPath()
        .filter((directory) => !directory.startsWith(`${ROOT}/`))
        .join(delimiter),
      XDG_CACHE_HOME: this.folder('cache'),
    }
    // Where mediasoup's worker cannot be compiling it again would add three minutes.
    copyFileSync(workerPath(), join(this.folder('cache/sotto'), workerName()))
  }

  folder(name) {
    mkdirSync(join(this.home, name), { recursive: true })
    return join(this.home, name)
  }

  /** A git repository with the checkout's current files, committed or not, and nothing built or installed. */
  async copyOfCheckout(name) {
    const copy = this.folder(name)
    const { stdout } = await this.succeed(ROOT, ['git', 'ls-files', '-z', '-co', '--exclude-standard'])
    for (const file of stdout.split('\0'))
      if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file))
    const git = [
      'git',
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.org',
      '-c',
      'commit.gpgsign=false',
    ]
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Copy']])
      await this.succeed(copy, [...git, ...args])
    return copy
  }

  run(cwd, [program, ...args], { env, ...options } = {}) {
    return new Promise((resolve) =>
      execFile(
        program,
        args,
        { cwd, env: { ...this.env, ...env }, maxBuffer: 2 ** 26, ...options },
        (error, stdout, stderr) =>
          resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      ),
    )
  }

  async succeed(cwd, command, options) {
    const result = await this.run(cwd, command, options)
    if (result.code !== 0)
      throw new Error(`\`${command.join(' ')}\` ended with ${result.code}:\n${result.stdout}${result.stderr}`)
    return result
  }

  spawn(cwd, [program, ...args], { env, ...options } = {}) {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env }, ...options })
    // `close` waits for every process that shares the child's output, so it covers those that npx started.
    const closed = once(child, 'close').then(([code, signal]) => code ?? signal)
    const started = { child, closed, stdout: '', stderr: '' }
    for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (started[stream] += text))
    this.#started.push(started)
    return started
  }

  /** Starts a program, and waits for the first address that it prints. */
  async start(cwd, command, options) {
    const began = performance.now()
    const started = this.spawn(cwd, command, options)
    await Promise.race([once(started.child.stdout, 'data'), started.closed])
    const url = /http:\S+/.exec(started.stdout)?.[0]
    if (!url)
      throw new Error(`\`${command.join(' ')}\` printed no address:\n${started.stdout}${started.stderr}`)
    return Object.assign(started, { url, readyMs: Math.round(performance.now() - began) })
  }

  async stopAll() {
    const started = this.#started.splice(0)
    for (const { child } of started) child.kill()
    for (const { closed } of started) await closed
  }

  remove() {
    rmSync(this.home, { recursive: true, force: true })
  }
}
