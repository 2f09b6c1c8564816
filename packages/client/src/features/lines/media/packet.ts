// The packet that goes into a mailbox during a call. It cannot be told from an idle client's random bytes.
import { chacha20poly1305 } from '@noble/ciphers/chacha.js'
import { managedNonce } from '@noble/ciphers/utils.js'
import { LINE_SAMPLE_RATE, MAILBOX_BYTES, type RetrievalMethod, subroundMsOf, viewOf } from '@sotto/protocol'

// The nonce is random. One derived from the subround would repeat whenever the server made a client step back.
const aead = managedNonce(chacha20poly1305)
const NONCE_AND_TAG_BYTES = 12 + 16
const COUNT_BYTES = 4

export const OPUS_FRAMES = 4
export const OPUS_FRAME_BYTES = (MAILBOX_BYTES - NONCE_AND_TAG_BYTES - COUNT_BYTES) / OPUS_FRAMES

export interface Packet {
  /** It rises with each packet, so that a replayed one is refused. */
  count: number
  frames: Uint8Array[]
}

export function packetSamplesOf(method: RetrievalMethod): number {
  return (LINE_SAMPLE_RATE * subroundMsOf(method)) / 1000
}

export function opusBitrateOf(method: RetrievalMethod): number {
  return (8000 * OPUS_FRAMES * OPUS_FRAME_BYTES) / subroundMsOf(method)
}

export function sealPacket(key: Uint8Array, { count, frames }: Packet): Uint8Array {
  const plain = new Uint8Array(MAILBOX_BYTES - NONCE_AND_TAG_BYTES)
  viewOf(plain).setUint32(0, count)
  frames.forEach((frame, i) => plain.set(frame, COUNT_BYTES + i * OPUS_FRAME_BYTES))
  return aead(key).encrypt(plain)
}

export function openPacket(key: Uint8Array, sealed: Uint8Array): Packet | undefined {
  try {
    const plain = aead(key).decrypt(sealed)
    const frames = Array.from({ length: OPUS_FRAMES }, (_, i) =>
      plain.subarray(COUNT_BYTES + i * OPUS_FRAME_BYTES).subarray(0, OPUS_FRAME_BYTES),
    )
    return { count: viewOf(plain).getUint32(0), frames }
  } catch {
    return undefined
  }
}
