// A feature's audio is attached here, for tabs and bots alike. It is apart from `Features` because it loads
// node-seal.
import type { Play } from '../media/media-pipeline.ts'
import type { SideStream } from '../media/side-stream.ts'
import { LINE_STREAM } from './lines/media/index.ts'

export const SIDE_STREAM: SideStream | undefined = LINE_STREAM

/** The features' options of `nodePlatform`. */
export interface FeatureAudio {
  /** Like `speaker`, for the other end of a private line, which has a rate and ticks of its own. */
  lineSpeaker?: Play
}

export const sideSpeakerOf = (audio: FeatureAudio): Play | undefined => audio.lineSpeaker
