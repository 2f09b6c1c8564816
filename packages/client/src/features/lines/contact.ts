// Who is at the other end of a line. The leader passes on each visit's key bundle and could replace it.
// Comparing long-term keys, by their safety code, reveals that.
import { x25519 } from '@noble/curves/ed25519.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { type KeyBundle, type Signer, storedTranscript, transcript, verify } from '@sotto/protocol'
import { digitsOf } from '../../crypto/digest.ts'

export interface Contact {
  member: number
  name: string
  keyBundle: KeyBundle
}

const signedPart = (meeting: Uint8Array, name: string, hpkeKey: Uint8Array): Uint8Array =>
  transcript('key bundle', meeting, name, hpkeKey)

export function signKeyBundle(
  signer: Signer,
  meeting: Uint8Array,
  name: string,
  hpkeKey: Uint8Array,
): KeyBundle {
  return { key: signer.publicKey, hpkeKey, signature: signer.sign(signedPart(meeting, name, hpkeKey)) }
}

/** Also checks that the key can be encrypted to, since a dial message that failed would reveal a call. */
export function isGenuine(meeting: Uint8Array, { name, keyBundle }: Contact): boolean {
  try {
    x25519.getSharedSecret(x25519.utils.randomSecretKey(), keyBundle.hpkeKey)
  } catch {
    return false
  }
  return verify(keyBundle.signature, signedPart(meeting, name, keyBundle.hpkeKey), keyBundle.key)
}

/** Each key is hashed separately, or an attacker who chose both false keys could search for a collision. */
export function safetyCodeFor(...keys: [Uint8Array, Uint8Array]): string {
  return keys
    .map((key) => digitsOf(sha256(storedTranscript('contact code', key))))
    .sort()
    .join(' ')
}
