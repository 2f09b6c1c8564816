import { join } from 'node:path'
import { writableStateDirectory } from './cache.mjs'
import { withLock } from './lock.mjs'
import { reportProgress } from './report.mjs'

/**
 * @typedef {object} Step
 * @property {string} title
 * @property {string} [duration] Shown beside the title of a step that is slow enough to look stuck.
 * @property {() => boolean} isDone Runs before every command, so it must be quick. It may need earlier steps.
 * @property {() => Promise<void>} perform
 */

/**
 * Performs the steps that are not done yet, in order, and prints one line for each.
 * @param {Step[]} steps
 */
export async function prepare(steps) {
  if (steps.every((step) => step.isDone())) return
  await withLock(join(writableStateDirectory(), 'lock'), async () => {
    for (const step of steps) {
      if (step.isDone()) continue
      reportProgress(step)
      await step.perform()
    }
  })
}
