import { join } from 'node:path'
import { writableCache } from './cache.mjs'
import { withLock } from './lock.mjs'
import { IS_CHECKOUT, STATE } from './paths.mjs'
import { report } from './report.mjs'

/**
 * @typedef {object} Step
 * @property {string} title
 * @property {() => boolean} isDone Asked before every command, so it must be cheap. It may rely on earlier steps.
 * @property {() => Promise<void>} perform
 */

/**
 * Performs the steps that are not done yet, in order. Silent when there are none.
 * @param {Step[]} steps
 */
export async function prepare(steps) {
  if (steps.every((step) => step.isDone())) return
  await withLock(join(IS_CHECKOUT ? STATE : writableCache(), 'lock'), async () => {
    for (const step of steps) {
      if (step.isDone()) continue
      report(`${step.title}…`)
      await step.perform()
    }
  })
}
