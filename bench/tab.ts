import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, Page, Protocol } from 'puppeteer-core'
import { sum } from 'simple-statistics'
import { startBotMeeting } from '../testbed/bots/bot-meeting.ts'
import { openShapingProxy, routeThrough } from '../testbed/network/shaping-proxy.ts'
import { spawnServer } from '../testbed/processes/sotto-server.ts'
import { joinAs, launchBrowser, linkThrough } from './support/browser.ts'
import { columnsOf } from './support/records.ts'
import { round } from './support/statistics.ts'

/** Its `cpuTime` is in seconds. */
type Process = Protocol.SystemInfo.ProcessInfo

const NETWORK = { upMbits: 10, downMbits: 10, oneWayMs: 15 }
const SAMPLES = 12
/** CPU time is measured first, since reading the memory forces garbage collection and discards compiled code. */
const CPU_MS = 60_000

/** A guest's tab: how soon it reaches the waiting room with an empty cache, and its CPU and memory after. */
export async function run({ minutes }: { minutes: number }): Promise<object> {
  await using stack = new AsyncDisposableStack()
  const server = stack.adopt(await spawnServer(), (started) => started.stop())
  const proxy = stack.adopt(await openShapingProxy(server.port, NETWORK), (opened) => opened.close())
  const bots = await startBotMeeting(server.url, { names: ['Host'], onHeard() {} })
  stack.defer(() => bots.leave())
  const { host, participants } = bots
  host.setWaitingRoom(true)
  const browser = stack.use(await launchBrowser())
  const page = await browser.newPage()
  await page.evaluateOnNewDocument(routeThrough, { udpPort: proxy.udpPort })
  await sleep(2000)

  const opened = performance.now()
  await page.goto(linkThrough(proxy, host.view.inviteLink))
  await joinAs(page, 'Guest')
  await participants[0]!.until((view) => view.host?.waiting.length)
  const waitingRoomSeconds = round((performance.now() - opened) / 1000)
  host.admitAll()
  await page.waitForSelector('::-p-text(Sound is encrypted)')
  await sleep(10_000)

  const [before, start] = [await processesOf(browser), performance.now()]
  await sleep(CPU_MS)
  const [after, elapsedMs] = [await processesOf(browser), performance.now() - start]
  const percentOf = (processes: Process[]): number => {
    const spent = sum(
      processes.map(({ id, cpuTime }) => cpuTime - (before.find((one) => one.id === id)?.cpuTime ?? 0)),
    )
    return round((100_000 * spent) / elapsedMs, 1)
  }

  const memory = []
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep((60_000 * minutes) / SAMPLES)
    memory.push(await memoryOf(browser, page))
    console.error(JSON.stringify(memory.at(-1)))
  }
  return {
    waitingRoomSeconds,
    minutes,
    stillInMeeting: participants[0]!.view.people.length === 2,
    tabCpuPercent: percentOf(after.filter(({ type }) => type === 'renderer')),
    browserCpuPercent: percentOf(after),
    ...columnsOf(memory),
  }
}

async function processesOf(browser: Browser): Promise<Process[]> {
  const session = await browser.target().createCDPSession()
  const { processInfo } = await session.send('SystemInfo.getProcessInfo')
  await session.detach()
  return processInfo
}

interface Memory {
  pageHeapMB: number
  workerHeapsMB: number
  rendererMB: number
}

/**
 * Collects every heap first, since a browser with memory to spare can keep garbage for an hour. The renderer's
 * private memory, swapped or not, includes the workers, the worklet and WebRTC. This needs Linux.
 */
async function memoryOf(browser: Browser, page: Page): Promise<Memory> {
  const session = await page.createCDPSession()
  const heaps = []
  for (const target of [session, ...page.workers().map(({ client }) => client)]) {
    await target.send('HeapProfiler.collectGarbage')
    heaps.push((await target.send('Runtime.getHeapUsage')).usedSize)
  }
  await session.send('Memory.simulatePressureNotification', { level: 'critical' })
  await session.detach()
  await sleep(1000)
  const renderers = (await processesOf(browser)).filter(({ type }) => type === 'renderer')
  const { id } = renderers.sort((a, b) => b.cpuTime - a.cpuTime)[0]!
  const sizes = readFileSync(`/proc/${id}/status`, 'utf8').matchAll(/(?:RssAnon|VmSwap):\s+(\d+)/g)
  const kibibytes = sum([...sizes].map(([, size]) => Number(size)))
  return {
    pageHeapMB: round(heaps[0]! / 1e6),
    workerHeapsMB: round(sum(heaps.slice(1)) / 1e6),
    rendererMB: round((1024 * kibibytes) / 1e6, 1),
  }
}
