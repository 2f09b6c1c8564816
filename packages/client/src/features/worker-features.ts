// The parts of features that run in workers are attached here: their audio and their homomorphic jobs. They
// are apart from `Features` because they load node-seal, which a tab keeps out of its page.
import type { Play } from '../media/media-pipeline.ts'
import type { SideStream } from '../media/side-stream.ts'
import type { CryptoWorker } from './crypto-worker.ts'
import { LineJobs } from './lines/line-jobs.ts'
import { LINE_STREAM } from './lines/media/index.ts'
import { PollJobs } from './polls/poll-jobs.ts'

/** Runs the features' jobs on the calling thread. */
export class InlineCryptoJobs implements CryptoWorker {
  /** Each key is the name that its feature passes to `remoteJobs`. */
  readonly #jobs: Record<string, { preload?(): void; close?(): void }> = {
    lines: new LineJobs(),
    polls: new PollJobs(),
  }

  preload(): void {
    for (const jobs of Object.values(this.#jobs)) jobs.preload?.()
  }

  run(feature: string, job: string, args: unknown[]): Promise<unknown> {
    const jobs = this.#jobs[feature] as Record<string, (...args: unknown[]) => Promise<unknown>>
    return jobs[job]!(...args)
  }

  close(): void {
    for (const jobs of Object.values(this.#jobs)) jobs.close?.()
  }
}

export const SIDE_STREAM: SideStream | undefined = LINE_STREAM

export interface FeatureAudio {
  /** Like `speaker`, for the other end of a private line, which has a rate and ticks of its own. */
  lineSpeaker?: Play
}

export const sideSpeakerOf = (audio: FeatureAudio): Play | undefined => audio.lineSpeaker
