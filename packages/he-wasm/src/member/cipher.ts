import type { MaskKind, RoomKeys } from '@sotto/protocol'
import type { SpeakerHint } from './speaker-hint.ts'

export interface EpochSecret {
  audioKey: Uint8Array
  /** In a suite whose masks have a key of their own. It stays with the leader who made it. */
  maskKey?: Uint8Array
  /** Keys the check words. */
  seed: Uint8Array
}

/** What one member put in one frame. */
export interface Voice {
  samples: Int16Array
  member: number
  speaking: boolean
  /** The place whose pad was on it. */
  place?: number
}

/** What seals one frame. A pad that is not `applied` is drawn all the same, so that timing reveals no mute. */
export interface Pad {
  key: Uint8Array
  place: number
  tick: number
  applied: boolean
}

/** What takes the pads off one tick's mix. */
export interface ListenerKeys extends Pick<RoomKeys, 'roomKey' | 'allRoomsKey'> {
  tick: number
}

export interface DecryptedFrame {
  /** A frame and its overlap: the sum of what the others sent. It is exact, except in CKKS. */
  samples: Int32Array
  /** The sum of the speaker hints, for `speakersIn`. */
  hint: SpeakerHint
  /** In a suite with pads, the places whose frames are in the mix. */
  places?: number[]
}

/** Encrypts and decrypts under one epoch's secret key. */
export interface Cipher {
  /** Takes a frame and its overlap, and returns an uplink body that is precise enough for a sum of `senders`. */
  encrypt(samples: Int16Array, member: number, speaking: boolean, pad?: Pad, senders?: number): Uint8Array
  /**
   * Takes any bytes. Returns undefined unless they are a downlink body whose check words are right. `own` is the
   * listener's own frame if it was mixed, and is taken out unless the suite's mixer has done that.
   */
  decrypt(body: Uint8Array, own?: Voice, keys?: ListenerKeys): DecryptedFrame | undefined
  /** An encrypted 1, which lets audio through, or an encrypted 0. Nobody without the key can tell which. */
  createMask(kind: MaskKind, open: boolean): Uint8Array
  /** The mixer's evaluation keys, in a suite that needs them. They cannot decrypt. */
  createKeys?(): Uint8Array
  close(): void
}

export interface Cryptosystem {
  createSecret(): EpochSecret
  /** Takes any bytes. Returns undefined unless they are a key of this suite. */
  open(secret: EpochSecret): Cipher | undefined
}
