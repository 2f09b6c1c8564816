// Who is at the other end of a line. The host passes on each visit's card, and could replace it. Lasting keys show if it did.
import { x25519 } from '@noble/curves/ed25519.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { type KeyBundle, type Signer, storedTranscript, transcript, verify } from '@sotto/protocol'
import { digitsOf } from '../../crypto/digest.ts'

export interface Contact {
  member: number
  name: string
  card: KeyBundle
}

const signedPart = (meeting: Uint8Array, name: string, hpkeKey: Uint8Array): Uint8Array =>
  transcript('card', meeting, name, hpkeKey)

export function signCard(signer: Signer, meeting: Uint8Array, name: string, hpkeKey: Uint8Array): KeyBundle {
  return { key: signer.publicKey, hpkeKey, signature: signer.sign(signedPart(meeting, name, hpkeKey)) }
}

/** Also that a hello can be sealed to it. One that failed to leave would show that someone was being called. */
export function isGenuine(meeting: Uint8Array, { name, card }: Contact): boolean {
  try {
    x25519.getSharedSecret(x25519.utils.randomSecretKey(), card.hpkeKey)
  } catch {
    return false
  }
  return verify(card.signature, signedPart(meeting, name, card.hpkeKey), card.key)
}

/** Twenty digits for each key. One hash of both would let whoever chose two false keys search for a collision. */
export function codeFor(...keys: [Uint8Array, Uint8Array]): string {
  return keys
    .map((key) => digitsOf(sha256(storedTranscript('contact code', key))))
    .sort()
    .join(' ')
}
