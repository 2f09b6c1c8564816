// The messages between a participant and its sender and receiver, which may be on other threads.
import type { Speakers } from '@sotto/he-wasm/member'
import type { EpochKeys, Frame, FrameHeader, RetrievalMethod, Settings } from '@sotto/protocol'

/** Someone who has been out of the meeting for this long, or asleep, may have forgotten that their microphone is on. */
export const ABSENCE_MS = 30_000

/** Forgets all keys and timing. */
type Start = { type: 'start'; settings: Settings }
/** An epoch that has been announced. `serial` is this client's own count of them. */
export type KeysCommand = { type: 'keys'; keys: EpochKeys; serial: number; startsAt: number }

export type SenderCommand =
  | Start
  | KeysCommand
  /** With `listenOnly`, no frame is made at all. */
  | { type: 'speak'; member: number; muted: boolean; listenOnly?: boolean }
  | { type: 'reserve'; ms: number }
  /** The header of a frame from the mixer. The sender never learns what such a frame holds. */
  | { type: 'arrival'; header: FrameHeader }

export type ReceiverCommand =
  | Start
  | KeysCommand
  | { type: 'roster'; members: number[] }
  | { type: 'volume'; gain: number }
  | { type: 'frame'; frame: Frame }

/** Each direction of a call has its own. */
export interface CallKeys {
  send: Uint8Array
  receive: Uint8Array
}

/** Both ends of a private line get each of these, and take what they need. */
export type LineCommand =
  /** Forgets all rounds and timing. A call outlasts it. */
  | { type: 'stop' }
  | { type: 'round'; round: number; method: RetrievalMethod; mailboxes: number }
  /** Which mailbox that round's answers are read for, and the key of its query. */
  | { type: 'aim'; round: number; mailbox: number; key: Uint8Array }
  /** With no keys, the line is idle. */
  | { type: 'call'; keys: CallKeys | undefined; muted: boolean }
  | { type: 'frame'; frame: Frame }

export type PipelineEvent =
  /**
   * `talking` is `speaking` before any mute. `loopMs` is the time from a sample entering the sender until the mix of
   * its tick arrives.
   */
  | {
      type: 'frame'
      frame: Uint8Array<ArrayBuffer>
      /** That of its key. */
      serial: number
      speaking: boolean
      talking: boolean
      loopMs: number
    }
  /** For one's own mailbox. */
  | { type: 'packet'; frame: Uint8Array<ArrayBuffer> }
  /** A frame was given up, because this device had not got to it in time. */
  | { type: 'behind' }
  /** One for each frame that came in. `garbled` means that a run of them failed their check words. */
  | { type: 'heard'; speakers: Speakers; dropped: 'epoch' | 'check' | undefined; garbled: boolean }
  | { type: 'failed'; message: string }

export interface MediaPipeline {
  toSender(command: SenderCommand): void
  toReceiver(command: ReceiverCommand): void
  /** A voice without this takes no part in private lines. */
  toLine?(command: LineCommand): void
  close(): void
}
