import { LocalKeyGenerator } from './crypto/local-key-generator.ts'
import { LINE_STREAM } from './features/lines/media/index.ts'
import { LocalCryptoWorker } from './features/local-crypto-worker.ts'
import {
  type ScriptAudio,
  LocalMediaPipeline,
  type LocalPipelineOptions,
} from './media/local-media-pipeline.ts'
import type { Play } from './media/media-pipeline.ts'
import type { Platform } from './platform.ts'

export interface LocalAudio extends ScriptAudio {
  /** Like `speaker`, for the other end of a private line, which has a rate and ticks of its own. */
  lineSpeaker?: Play
}

/** The part of a platform that computes, all on the calling thread. Bots and the simulation share it. */
export function localPlatform(
  options: Pick<LocalPipelineOptions, 'cryptosystems' | 'now' | 'every'>,
  audio: LocalAudio,
): Omit<Platform, 'network' | 'now' | 'date' | 'after'> {
  const lines = { sideStream: LINE_STREAM, playSide: audio.lineSpeaker }
  return {
    openPipeline: (emit) => new LocalMediaPipeline({ ...options, ...lines, audio, emit }),
    openKeyGenerator: () => new LocalKeyGenerator(Promise.resolve(options.cryptosystems)),
    openCryptoWorker: () => new LocalCryptoWorker(),
  }
}
