import type { MediaPipeline, Platform } from '@sotto/client'

/** Keeps a media pipeline sending while `ignoresMutes` is true, so that only the masks silence it. */
export function withMuteOverride(
  ignoresMutes: () => boolean | undefined,
  pipeline: MediaPipeline,
): MediaPipeline {
  return {
    toSender: (command) =>
      pipeline.toSender(
        command.type === 'microphone' && ignoresMutes()
          ? {
              ...command,
              muted: false,
              audibility: command.audibility === 'nobody' ? 'room' : command.audibility,
            }
          : command,
      ),
    toReceiver: (command) => pipeline.toReceiver(command),
    hasSideStream: pipeline.hasSideStream,
    close: () => pipeline.close(),
  }
}

export function ignoringMutes(platform: Platform): Platform {
  return { ...platform, openPipeline: (emit) => withMuteOverride(() => true, platform.openPipeline(emit)) }
}
