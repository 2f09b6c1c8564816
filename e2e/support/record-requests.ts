import { expect } from '@playwright/test'
import type { BrowserTab } from './browser-tab.ts'

const hasWasm = () => performance.getEntriesByType('resource').some(({ name }) => name.endsWith('.wasm'))

/** Waits until a tab's workers have loaded. Returns a list that gains the address of each later request or socket. */
export async function recordRequests({ page }: BrowserTab) {
  for (const worker of page.workers()) await expect.poll(() => worker.evaluate(hasWasm)).toBe(true)
  const requests: string[] = []
  page.context().on('request', (request) => requests.push(request.url()))
  page.on('websocket', (socket) => requests.push(socket.url()))
  return requests
}
