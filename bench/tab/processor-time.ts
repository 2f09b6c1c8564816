import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, Protocol } from 'puppeteer-core'
import { sum } from 'simple-statistics'
import { launchBrowser } from '../support/browser.ts'
import { round } from '../support/statistics.ts'
import { startOpusServer } from '../support/tab-to-tab/opus-server.ts'

/** Its `cpuTime` is in seconds. */
type Process = Protocol.SystemInfo.ProcessInfo

const SETTLE_MS = 10_000
const MEASURE_MS = 30_000

export async function processesOf(browser: Browser): Promise<Process[]> {
  const session = await browser.target().createCDPSession()
  const { processInfo } = await session.send('SystemInfo.getProcessInfo')
  await session.detach()
  return processInfo
}

/** Percentages of one CPU core. */
export async function measureCpu(browser: Browser): Promise<{ tab: number; browser: number }> {
  await sleep(SETTLE_MS)
  const [before, start] = [await processesOf(browser), performance.now()]
  await sleep(MEASURE_MS)
  const [after, elapsedMs] = [await processesOf(browser), performance.now() - start]
  const percentOf = (processes: Process[]): number => {
    const spent = sum(
      processes.map(({ id, cpuTime }) => cpuTime - (before.find((one) => one.id === id)?.cpuTime ?? 0)),
    )
    return round((100_000 * spent) / elapsedMs, 1)
  }
  return { tab: percentOf(after.filter(({ type }) => type === 'renderer')), browser: percentOf(after) }
}

/** The whole browser's percentage in a plain Opus call, from a blank page at that address. */
export async function measureOpusCall(blankUrl: string): Promise<number> {
  await using stack = new AsyncDisposableStack()
  const opus = stack.adopt(await startOpusServer(), (started) => started.close())
  const browser = stack.use(await launchBrowser())
  const page = await browser.newPage()
  await page.goto(blankUrl)
  await opus.echo(page)
  const percent = (await measureCpu(browser)).browser
  if (!(await opus.isHeard(page))) throw new Error('The Opus call had no sound')
  return percent
}
