import type { Platform, MediaPipeline } from '@sotto/client'

/** A voice that can keep its microphone open whatever the host says. Only the masks then stop it. */
export function withMuteOverride(
  ignoresMutes: () => boolean | undefined,
  voice: MediaPipeline,
): MediaPipeline {
  return {
    toSender: (command) =>
      voice.toSender(command.type === 'microphone' && ignoresMutes() ? { ...command, muted: false } : command),
    toReceiver: (command) => voice.toReceiver(command),
    hasSideStream: voice.hasSideStream,
    close: () => voice.close(),
  }
}

export function ignoringMutes(platform: Platform): Platform {
  return { ...platform, openPipeline: (emit) => withMuteOverride(() => true, platform.openPipeline(emit)) }
}
