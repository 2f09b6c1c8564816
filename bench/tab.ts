import { setTimeout as sleep } from 'node:timers/promises'
import { startBotMeeting } from '../testbed/bots/bot-meeting.ts'
import { openShapingProxy, routeThrough } from '../testbed/network/shaping-proxy.ts'
import { type ServerProcess, spawnServer } from '../testbed/processes/sotto-server.ts'
import { joinAs, launchBrowser, linkThrough, waitForSound } from './support/browser.ts'
import { columnsOf } from './support/records.ts'
import { round } from './support/statistics.ts'
import { memoryOf } from './tab/memory.ts'
import { measureCpu, measureOpusCall } from './tab/processor-time.ts'
import { measureStarved } from './tab/starved.ts'

const NETWORK = { upMbits: 10, downMbits: 10, oneWayMs: 15 }
const SAMPLES = 12

export async function run({ minutes }: { minutes: number }): Promise<object> {
  await using stack = new AsyncDisposableStack()
  const server = stack.adopt(await spawnServer(), (started) => started.stop())
  console.error('Measuring a starved tab')
  const starved = await measureStarved(server.url)
  return { ...starved, ...(await measureStay(server, minutes)) }
}

/** A guest's tab: how soon it reaches the waiting room with an empty cache, and its CPU and memory after. */
async function measureStay(server: ServerProcess, minutes: number): Promise<object> {
  await using stack = new AsyncDisposableStack()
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
  await waitForSound(page)
  // Both at once, since a shared machine's speed changes from one minute to the next.
  const [cpu, opusCpuPercent] = await Promise.all([
    measureCpu(browser),
    measureOpusCall(`${server.url}blank`),
  ])

  const memory = []
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep((60_000 * minutes) / SAMPLES)
    memory.push(await memoryOf(browser, page, { collect: false }))
    console.error(JSON.stringify(memory.at(-1)))
  }
  return {
    waitingRoomSeconds,
    minutes,
    stillInMeeting: participants[0]!.view.people.length === 2,
    cpuOverOpus: round(cpu.browser / opusCpuPercent),
    opusCpuPercent,
    tabCpuPercent: cpu.tab,
    browserCpuPercent: cpu.browser,
    ...columnsOf(memory),
    afterCollection: await memoryOf(browser, page, { collect: true }),
  }
}
