import { setTimeout as sleep } from 'node:timers/promises'
import { startBotMeeting } from '../testbed/bots/bot-meeting.ts'
import { openShapingProxy, routeThrough, type ShapingProxy } from '../testbed/network/shaping-proxy.ts'
import { spawnServer } from '../testbed/processes/sotto-server.ts'
import { joinAs, launchBrowser, linkThrough } from './support/browser.ts'
import { round } from './support/statistics.ts'

const SETTLE_MS = 5000
const MEASURE_MS = 10_000

/** All that a guest's tab sends and receives on a clean network, in the main room and in a breakout room. */
export async function run(): Promise<object> {
  await using stack = new AsyncDisposableStack()
  const server = stack.adopt(await spawnServer(), (started) => started.stop())
  const proxy = stack.adopt(await openShapingProxy(server.port, { oneWayMs: 15 }), (opened) => opened.close())
  const bots = await startBotMeeting(server.url, { names: ['Host'], onHeard() {} })
  stack.defer(() => bots.leave())
  const {
    host,
    participants: [leader],
  } = bots
  const page = await stack.use(await launchBrowser()).newPage()
  await page.evaluateOnNewDocument(routeThrough, { udpPort: proxy.udpPort })
  host.setWaitingRoom(false)
  await page.goto(linkThrough(proxy, host.view.inviteLink))
  await joinAs(page, 'Guest')
  await leader!.until(({ people }) => people.length === 2)
  const mainRoom = await measure(proxy)

  for (let room = 0; room < 4; room++) host.addRoom()
  host.shuffle()
  host.openRooms()
  await leader!.until(({ people }) => people.some(({ room }) => room > 0))
  return { mainRoom, breakoutRoom: await measure(proxy) }
}

async function measure(proxy: ShapingProxy): Promise<{ upMbits: number; downMbits: number }> {
  await sleep(SETTLE_MS)
  const [before, start] = [await proxy.carried(), performance.now()]
  await sleep(MEASURE_MS)
  const [after, ms] = [await proxy.carried(), performance.now() - start]
  const mbits = (way: 0 | 1): number => round((8 * (after[way] - before[way])) / ms / 1000, 3)
  return { upMbits: mbits(0), downMbits: mbits(1) }
}
