import type { Platform, MediaPipeline } from '@sotto/client'

/** Keeps a media pipeline sending while `ignoresMutes` is true, so that only the masks silence it. */
export function withMuteOverride(
  ignoresMutes: () => boolean | undefined,
  voice: MediaPipeline,
): MediaPipeline {
  return {
    toSender: (command) =>
      voice.toSender(
        command.type === 'microphone' && ignoresMutes() ? { ...command, muted: false } : command,
      ),
    toReceiver: (command) => voice.toReceiver(command),
    hasSideStream: voice.hasSideStream,
    close: () => voice.close(),
  }
}

export function ignoringMutes(platform: Platform): Platform {
  return { ...platform, openPipeline: (emit) => withMuteOverride(() => true, platform.openPipeline(emit)) }
}
