import type { Ending } from '@sotto/client'
import { hasNotLoadedCause } from '../workers/not-loaded.ts'
import { departure, upgradeAttempt } from './storage.ts'

/** Someone who was gone for longer may not expect to be heard, and so comes back muted. */
const BRIEF_MS = 30_000
/** Prevents a reload loop: a page that was loaded for an upgrade must run this long before the next. */
const SETTLED_MS = 60_000

const startedAt = performance.now()
const [left, loadedForUpgrade] = [departure.read(), upgradeAttempt.read() !== undefined]
departure.remove()
upgradeAttempt.remove()

/** How this page came to be loaded. A link, the history and a restored session are all `other`. */
export const LOADED_BY: 'brief-reload' | 'reload' | 'other' = (() => {
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[]
  if (navigation?.type !== 'reload') return 'other'
  const discarded = 'wasDiscarded' in document && document.wasDiscarded
  return left && !discarded && Math.abs(Date.now() - left.at) < BRIEF_MS ? 'brief-reload' : 'reload'
})()

export function noteDeparture(): void {
  departure.write({ version: 1, at: Date.now() })
}

/** A server upgrade shows as another protocol version, or as a worker's file that can no longer be loaded. */
export function isOutdated({ reason, message }: Ending): boolean {
  return reason === 'version' || (reason === 'failed' && hasNotLoadedCause(message))
}

/** Returns false, and does not reload, if that could start a reload loop. */
export function reloadForUpgrade(): boolean {
  if (loadedForUpgrade && performance.now() - startedAt < SETTLED_MS) return false
  if (!upgradeAttempt.write({ version: 1 })) return false
  void reloadAfresh()
  return true
}

/** Refreshes the cache first. A plain reload revalidates, and a host that goes by size and date may say 304. */
export async function reloadAfresh(): Promise<void> {
  await fetch(location.href, { cache: 'reload', signal: AbortSignal.timeout(5000) })
    .then((response) => response.text())
    .catch(() => {})
  location.reload()
}
