import { join } from 'node:path'
import { workerPath } from '../mediasoup-worker/locate.mjs'
import { mediasoupWorker } from '../mediasoup-worker/step.mjs'
import { CARRIED } from '../paths.mjs'
import { prepare } from '../prepare.mjs'

/**
 * Fetches mediasoup's worker if it is not in the cache yet.
 * @returns {Promise<{ workerBin: string, webRoot: string }>} The two paths that `startServer` needs.
 */
export async function prepareServer() {
  await prepare([mediasoupWorker])
  return { workerBin: workerPath(), webRoot: join(CARRIED, '@sotto/web/dist') }
}
