// Messages to and from the media pipeline. They are plain data, because a tab runs each half in a worker.
import type { FrameShape } from '@sotto/audio'
import type { Cryptosystems, Speakers, Voice } from '@sotto/he-wasm/member'
import type { EpochKeys, Frame, FrameHeader, Settings } from '@sotto/protocol'
import type { CaptureOptions } from './packetizer.ts'
import type { Audibility } from './pad-schedule.ts'

/** Someone who has been disconnected or asleep for this long may have forgotten that their microphone is on. */
export const ABSENCE_MS = 30_000

/** The keys of a generation that starts at tick `startsAt`. `serial` is this client's own count of them. */
export type KeysCommand = { type: 'keys'; keys: EpochKeys; serial: number; startsAt: number }

export type CommonCommand =
  /** Starts afresh, with none of the meeting's keys or timing. A side stream is not affected. */
  | { type: 'start'; settings: Settings }
  | KeysCommand
  /** Passed on to the side stream, which alone knows its form. */
  | { type: 'side-command'; command: unknown }

export type SenderCommand =
  | CommonCommand
  /** A `muted` sender encrypts silence. A `listenOnly` one makes no frames at all. */
  | { type: 'microphone'; member: number; muted: boolean; audibility: Audibility; listenOnly?: boolean }
  /** Send this much earlier than the network needs. */
  | { type: 'reserve'; ms: number }
  /** Keep this much margin beyond the latest frames so far. */
  | { type: 'headroom'; ms: number }
  /** The header of a frame from the server, for timing. The sender never learns what that frame holds. */
  | { type: 'arrival'; header: FrameHeader; side?: boolean }

/** What the sender put in one frame. It goes straight to the receiver, which takes it out of that tick's mix. */
export type OwnVoice = { type: 'own-voice'; tick: number; sequence: number; voice: Voice }

export type ReceiverCommand =
  | CommonCommand
  | OwnVoice
  | { type: 'roster'; members: number[] }
  | { type: 'volume'; gain: number }
  | { type: 'frame'; frame: Frame; side?: boolean }

/** `epoch`: this client lacks the frame's key. `check`: the frame's check words were wrong. */
export type DropReason = 'epoch' | 'check'

export type PipelineEvent =
  | {
      type: 'frame'
      frame: Uint8Array<ArrayBuffer>
      /** The serial of the key that it was encrypted with. */
      serial: number
      /** There is a voice at the microphone, muted or not. */
      voiceDetected: boolean
      /** There is a voice in the frame. */
      speaking: boolean
      loopMs: number
    }
  | { type: 'side-frame'; frame: Uint8Array<ArrayBuffer> }
  /** A frame was skipped, because this device did not get to it in time. */
  | { type: 'overrun' }
  /** What became of a frame from the mixer. `garbled` means that a run of them failed their check words. */
  | { type: 'receive-report'; speakers: Speakers; dropped: DropReason | undefined; garbled: boolean }
  | { type: 'failed'; message: string }

export interface PlayoutStream {
  /** The meeting's mix, or the side stream that plays over it. */
  readonly track: 'mix' | 'side'
  /** When this changes, the track's ticks start afresh and it needs a new jitter buffer. */
  readonly id: number
  readonly shape: FrameShape
  readonly sampleRate: number
}

/**
 * Takes over a decrypted frame with its overlap. 1 is full scale, which a sum of voices can exceed. A frame that
 * `lacksVoice` is missing whoever was speaking.
 */
export type Play = (
  tick: number,
  samples: Float32Array<ArrayBuffer>,
  stream: PlayoutStream,
  lacksVoice?: boolean,
) => void

export interface SendOptions extends CaptureOptions {
  cryptosystems: Cryptosystems
  toReceiver: (command: OwnVoice) => void
  emit: (event: PipelineEvent) => void
}

export interface ReceiveOptions {
  cryptosystems: Cryptosystems
  /** A steady clock. The server decides when frames come, so they are no measure of time. */
  now: () => number
  play: Play
  emit: (event: PipelineEvent) => void
}

/** A `SendPipeline` and a `ReceivePipeline`, on whichever threads the platform runs them. */
export interface MediaPipeline {
  readonly hasSideStream?: boolean
  toSender(command: SenderCommand): void
  toReceiver(command: ReceiverCommand): void
  close(): void
}
