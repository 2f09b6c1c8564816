import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, Page } from 'puppeteer-core'
import { sum } from 'simple-statistics'
import { round } from '../support/statistics.ts'
import { processesOf } from './processor-time.ts'

interface Memory {
  pageHeapMB: number
  workerHeapsMB: number
  rendererMB: number
}

/** The renderer's private memory, swapped or not, includes the workers, the worklet and WebRTC. This needs Linux. */
export async function memoryOf(
  browser: Browser,
  page: Page,
  { collect }: { collect: boolean },
): Promise<Memory> {
  const session = await page.createCDPSession()
  const heaps = []
  for (const target of [session, ...page.workers().map(({ client }) => client)]) {
    if (collect) await target.send('HeapProfiler.collectGarbage')
    heaps.push((await target.send('Runtime.getHeapUsage')).usedSize)
  }
  if (collect) await session.send('Memory.simulatePressureNotification', { level: 'critical' })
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
