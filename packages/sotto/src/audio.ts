import '#installed/require-node.mjs'

export {
  ClockedRecorder,
  type FrameShape,
  type Gap,
  Leveller,
  type PullOutcome,
  Playout,
  Recorder,
  resample,
  Resampler,
} from '@sotto/audio'
