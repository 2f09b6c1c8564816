import { availableParallelism } from 'node:os'
import { mixingPool, ThreadedMixEngine } from '@sotto/sfu-mixer/testing'
import { median, round } from '../support/statistics.ts'
import { MixerHarness, timeTicks } from './mixer-harness.ts'
import { CIRCUITS } from './sizes.ts'

const PEOPLE = 256

/** One meeting with mutes and 4 rooms on the server's mixing threads: on one, and on one for each CPU core. */
export async function onThreads(): Promise<object> {
  const cores = availableParallelism()
  return {
    people: PEOPLE,
    oneThreadTickMs: await medianTick(1),
    threads: cores,
    tickMs: await medianTick(cores),
  }
}

async function medianTick(threads: number): Promise<number> {
  const pool = mixingPool(threads, (error) => {
    throw error
  })
  await pool.start(threads)
  const { settings } = CIRCUITS.fourRooms
  const engine = new ThreadedMixEngine(pool, settings, { skipped() {}, failed() {} })
  const harness = new MixerHarness({ ...CIRCUITS.fourRooms, people: PEOPLE }, engine)
  const tickMs = round(median(await timeTicks(harness, 50)))
  harness.close()
  await pool.close()
  return tickMs
}
