// What one load of the page hands to the next.
import type { Ending } from '@sotto/client'
import { NOT_LOADED } from '../workers/worker-media-pipeline.ts'
import { departure, upgradeAttempt } from './storage.ts'

/** Whoever has been away for longer may no longer expect to be heard. */
const BRIEF_MS = 30_000
/** A page that an upgrade has loaded, and that works for so long, may reload itself for the next one. */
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

/** The page was in its meeting until now. */
export function noteDeparture(): void {
  departure.write({ version: 1, at: Date.now() })
}

/** An upgrade changes the protocol, and also takes away the files that an old page has yet to load. */
export function isOutdated({ reason, message }: Ending): boolean {
  return reason === 'version' || (reason === 'failed' && message.endsWith(NOT_LOADED))
}

/** False if it has just been tried, or if the next page could not be told so. */
export function reloadForUpgrade(): boolean {
  if (loadedForUpgrade && performance.now() - startedAt < SETTLED_MS) return false
  if (!upgradeAttempt.write({ version: 1 })) return false
  void reloadAfresh()
  return true
}

/** A plain reload only asks whether the page has changed, and a server that goes by size and date can say no. */
export async function reloadAfresh(): Promise<void> {
  await fetch(location.href, { cache: 'reload', signal: AbortSignal.timeout(5000) })
    .then((response) => response.text())
    .catch(() => {})
  location.reload()
}
