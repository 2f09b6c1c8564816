// The parts of features that run in workers are attached here: their audio and their homomorphic jobs. They
// are apart from `Features` because they load node-seal, which a tab keeps out of its page.
import type { Play } from '../media/media-pipeline.ts'
import type { SideStream } from '../media/side-stream.ts'
import type { CryptoWorker } from './crypto-worker.ts'
import { LineJobs } from './lines/line-jobs.ts'
import { LINE_STREAM } from './lines/media/index.ts'
import { loadAverageScheme } from './polls/average/scheme.ts'
import { PollJobs } from './polls/poll-jobs.ts'

/** What only scripts can do. A tab passes none of it, and so carries none of its code. */
export const SCRIPT_JOBS = { loadAverageScheme }
export { averageInProcess } from './polls/average/in-process.ts'

/** The features whose jobs take seconds. They keep no state, so any thread can run them. */
export const SLOW_FEATURES = ['polls']

/** Runs the features' jobs on the calling thread. */
export class InlineCryptoJobs implements CryptoWorker {
  /** Each key is the name that its feature passes to `remoteJobs`. */
  readonly #jobs: { lines: LineJobs; polls: PollJobs }

  constructor(scriptJobs?: typeof SCRIPT_JOBS) {
    this.#jobs = { lines: new LineJobs(), polls: new PollJobs(scriptJobs?.loadAverageScheme) }
  }

  preload(): void {
    this.#jobs.lines.preload()
  }

  run(feature: string, job: string, args: unknown[]): Promise<unknown> {
    const jobs = Reflect.get(this.#jobs, feature) as Record<string, (...args: unknown[]) => Promise<unknown>>
    return jobs[job]!(...args)
  }

  close(): void {
    this.#jobs.lines.close()
  }
}

export const SIDE_STREAM: SideStream | undefined = LINE_STREAM

export interface FeatureAudio {
  /** Like `speaker`, for the other end of a private line, which has a rate and ticks of its own. */
  lineSpeaker?: Play
}

export const sideSpeakerOf = (audio: FeatureAudio): Play | undefined => audio.lineSpeaker
