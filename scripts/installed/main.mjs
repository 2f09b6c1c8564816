// The second stage of an installed `sotto`. It prepares what the subcommand needs, and runs it in this process.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { workerPath } from '../mediasoup-worker/locate.mjs'
import { mediasoupWorker } from '../mediasoup-worker/step.mjs'
import { CARRIED } from '../paths.mjs'
import { prepare } from '../prepare.mjs'
import { reportingFailure } from '../report.mjs'
import { needsWorker } from '../subcommand.mjs'
import { stopWithNpx } from './follow-npx.mjs'

stopWithNpx()
await reportingFailure(async () => {
  if (needsWorker(process.argv.slice(2))) await prepare([mediasoupWorker])
  process.env.MEDIASOUP_WORKER_BIN = workerPath()
  await import(pathToFileURL(join(CARRIED, '@sotto/cli/src/main.js')).href)
})
