import { LocalKeyGenerator } from './crypto/local-key-generator.ts'
import {
  type FeatureAudio,
  InlineCryptoJobs,
  SCRIPT_JOBS,
  SIDE_STREAM,
  sideSpeakerOf,
} from './features/worker-features.ts'
import {
  LocalMediaPipeline,
  type LocalPipelineOptions,
  type ScriptAudio,
} from './media/local-media-pipeline.ts'
import type { Platform } from './platform.ts'

export type LocalAudio = ScriptAudio & FeatureAudio

/** The part of a platform that computes, all on the calling thread. Bots and the simulation share it. */
export function localPlatform(
  options: Pick<LocalPipelineOptions, 'cryptosystems' | 'now' | 'every'>,
  audio: LocalAudio,
): Omit<Platform, 'network' | 'now' | 'date' | 'after'> {
  const side = { sideStream: SIDE_STREAM, playSide: sideSpeakerOf(audio) }
  return {
    openPipeline: (emit) => new LocalMediaPipeline({ ...options, ...side, audio, emit }),
    openKeyGenerator: () => new LocalKeyGenerator(Promise.resolve(options.cryptosystems)),
    openCryptoWorker: () => new InlineCryptoJobs(SCRIPT_JOBS),
  }
}
