import { type ChildProcess, spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { type BrowserContext, type BrowserContextOptions, expect, test as base } from '@playwright/test'
import type { Participant, Profile } from '@sotto/client'
import { startServer } from '@sotto/sfu-mixer'
import { workerPath } from '../../scripts/mediasoup-worker/locate.mjs'
import { openShapingProxy, routeThrough, type ShapingProxy } from '../../testbed/network/shaping-proxy.ts'
import type { NetworkConditions } from '../../testbed/network/traffic-shaper.ts'
import { spawnServer } from '../../testbed/processes/sotto-server.ts'
import { BrowserTab } from './browser-tab.ts'
import { installFakeSoundCard } from './fake-sound-card.ts'
import { ToneBot } from './tone-bot.ts'
import { TONES } from './tone-listener.ts'

export { expect, TONES }

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url))

/** A `sotto` command that has been started. */
interface CommandRun {
  child: ChildProcess
  /** All that it has printed so far, on either stream. */
  output: string
  exited: Promise<number>
}

interface Fixtures {
  server: Awaited<ReturnType<typeof startServer>> & { received: Buffer[] }
  openTab: (
    name: string,
    options?: BrowserContextOptions & { context?: BrowserContext },
  ) => Promise<BrowserTab>
  serve: typeof spawnServer
  proxyFor: (
    tab: BrowserTab,
    conditions: NetworkConditions,
    keepTcp?: boolean,
  ) => Promise<ShapingProxy & { url: string; direct: (link: string) => string }>
  admitBot: (name: string, link: string, host: BrowserTab, alter?) => Promise<ToneBot>
  startBot: (name: string, link?: string, profile?: Partial<Profile>) => Promise<ToneBot>
  silentGuests: (names: string[], link: string, host?: BrowserTab) => Promise<Participant[]>
  /** An object among the arguments adds to the environment. */
  sotto: (...args: (string | { env: NodeJS.ProcessEnv })[]) => CommandRun
  tabHosts: { ada: BrowserTab; link: string }
  botHosts: { ada: ToneBot; ben: BrowserTab; link: string }
}

/** Waits until a `sotto serve` is ready, and returns the address that it printed. */
export async function addressOf(run: CommandRun) {
  await expect.poll(() => run.output, { intervals: [50] }).toMatch(/Sotto is ready[^]*?https?:\S+\s/)
  return new URL(/Open (\S+)/.exec(run.output)[1])
}

export const test = base.extend<Fixtures>({
  /**
   * A server in this process, with a real mediasoup worker. `received` holds every message and frame that
   * reached it.
   */
  // oxlint-disable-next-line no-empty-pattern
  server: async ({}, provide) => {
    const received = []
    const server = await startServer({
      port: 0,
      webRoot: fromRoot('apps/web/dist'),
      workerBin: workerPath(),
      // This process also runs the bots, whose work the server would count as its own load.
      maxLoadPercent: 1000,
      tap: (bytes) => received.push(Buffer.from(bytes)),
    })
    await provide({ ...server, received })
    await server.close()
  },

  /**
   * Opens a tab in a new browser profile. A name from `TONES` plays its tone. Any error on a page fails the
   * test.
   */
  openTab: async ({ browser }, provide) => {
    const contexts = []
    const errors = []
    await provide(async (name, { context, ...options } = {}) => {
      if (!context) contexts.push(await browser.newContext(options))
      const page = await (context ?? contexts.at(-1)).newPage()
      page.on('pageerror', (error) => errors.push(`${name}: ${error.message}`))
      page.on('console', (line) => /Content Security Policy/.test(line.text()) && errors.push(line.text()))
      await page.addInitScript(installFakeSoundCard, TONES[name])
      return new BrowserTab(page, name)
    })
    for (const context of contexts) await context.close()
    expect(errors).toEqual([])
  },

  /** Starts `sotto serve` in a process of its own, which a test may kill. */
  // oxlint-disable-next-line no-empty-pattern
  serve: async ({}, provide) => {
    const servers = []
    await provide(async (...args) => {
      servers.push(await spawnServer(...args))
      return servers.at(-1)
    })
    await Promise.all(servers.map((server) => server.stop()))
  },

  /**
   * Routes a tab through a proxy with these conditions. `url` goes through the proxy, and `direct` makes a
   * link that does not.
   */
  proxyFor: async ({ server }, provide) => {
    const proxies = []
    await provide(async ({ page }, conditions, keepTcp) => {
      const proxy = await openShapingProxy(Number(new URL(server.url).port), conditions)
      proxies.push(proxy)
      await page.addInitScript(routeThrough, { udpPort: proxy.udpPort, keepTcp })
      return {
        ...proxy,
        url: `http://127.0.0.1:${proxy.tcpPort}/`,
        direct: (link) => server.url + link.split('/').at(-1),
      }
    })
    await Promise.all(proxies.map((proxy) => proxy.close()))
  },

  /** Starts a bot that knocks, and has the host's tab admit it. */
  admitBot: ({ startBot }, provide) =>
    provide(async (name, link, host, alter) => {
      const bot = await startBot(name)
      await bot.join(link, {}, alter)
      await host.button(`Admit ${name}`).click()
      return bot
    }),

  /** Starts a bot, which knocks if it is given a link. It leaves when the test ends. */
  // oxlint-disable-next-line no-empty-pattern
  startBot: async ({}, provide) => {
    using bots = new DisposableStack()
    await provide(async (name, link, profile) => {
      const bot = bots.use(new ToneBot(name))
      if (link) await bot.join(link, profile)
      return bot
    })
  },

  /**
   * Starts guests who send and receive no audio, and so cost almost nothing. With a `host`, that tab admits
   * them.
   */
  silentGuests: async ({ startBot }, provide) => {
    await provide(async (names, link, host) => {
      const people = []
      for (const name of names) {
        const { participant } = await startBot(name, link, { deaf: true, bot: false })
        people.push(participant)
        if (!host) continue
        await host.button(`Admit ${name}`).click()
        await participant.until(({ me }) => me)
      }
      return people
    })
  },

  /** Runs the `sotto` command. */
  // oxlint-disable-next-line no-empty-pattern
  sotto: async ({}, provide) => {
    const children = []
    await provide((...given) => {
      const args = given.filter((one) => typeof one === 'string')
      const env = { ...process.env, MEDIASOUP_WORKER_BIN: workerPath(), ...given.find((one) => one.env)?.env }
      const child = spawn(fromRoot('node_modules/.bin/node'), [fromRoot('apps/cli/src/main.ts'), ...args], {
        env,
      })
      const run = { child, output: '', exited: new Promise((resolve) => child.on('close', resolve)) }
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (run.output += text))
      children.push(run)
      return run
    })
    for (const { child } of children) child.kill('SIGINT')
    await Promise.all(children.map(({ exited }) => exited))
  },

  /** Ada's tab has opened a meeting. */
  tabHosts: async ({ server, openTab }, provide) => {
    const ada = await openTab('Ada')
    await provide({ ada, link: await ada.host(server.url) })
  },

  /** Ada, a bot, has opened a meeting with no waiting room. Ben's tab is open, and has not followed the link yet. */
  botHosts: async ({ server, openTab, startBot }, provide) => {
    const [ada, ben] = [await startBot('Ada'), await openTab('Ben')]
    await provide({ ada, ben, link: await ada.host(server.url) })
  },
})
