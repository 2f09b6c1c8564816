// A worker thread that runs polls' jobs, which take seconds, so that a script's sound goes on meanwhile.
import { parentPort } from 'node:worker_threads'
import { InlineCryptoJobs, SCRIPT_JOBS } from '../features/worker-features.ts'

const jobs = new InlineCryptoJobs(SCRIPT_JOBS)

parentPort!.on('message', ({ id, job }: { id: number; job: Parameters<InlineCryptoJobs['run']> }) => {
  jobs.run(...job).then(
    (value) => parentPort!.postMessage({ id, value }),
    (error: unknown) => parentPort!.postMessage({ id, error }),
  )
})
