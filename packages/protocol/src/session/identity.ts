import { hmac } from '@noble/hashes/hmac.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { z } from 'zod'
import { bytes, storedTranscript, transcript } from '../wire/encoding.ts'

export const MEETING_ID_BYTES = 16

export const SigningKey = bytes(32)
export const Signature = bytes(64)
/** A random name for one leader's time in charge. */
export const SessionId = bytes(16)
/** An X-Wing (X25519 and ML-KEM-768) public key for HPKE, and an encapsulation to one. */
export const HpkeKey = bytes(1216)
export const HpkeEncapsulation = bytes(1120)
export const Permit = bytes(32)

/** A host's own key and a meeting's key each vouch for the other. Members see this, and the server does not. */
export const Endorsement = z.object({ key: SigningKey, byHost: Signature, byMeeting: Signature })
export type Endorsement = z.infer<typeof Endorsement>

// Links and stored records depend on these three, so they do not change with the protocol's version.

/** A meeting is named after its own public key, so a server needs no records to know who may lead it. */
export function meetingIdOf(meetingKey: Uint8Array): Uint8Array {
  return sha256(concatBytes(utf8ToBytes('sotto meeting id'), meetingKey)).slice(0, MEETING_ID_BYTES)
}

/** Opens one meeting on a server that asks for a token. Co-hosts get this, and never the token. */
export function permitFor(token: string, meeting: Uint8Array): Uint8Array {
  return hmac(sha256, utf8ToBytes(token), concatBytes(utf8ToBytes('sotto permit'), meeting))
}

export function endorsementTranscript(meeting: Uint8Array, hostKey: Uint8Array): Uint8Array {
  return storedTranscript('endorsement', meeting, hostKey)
}

/** What a leader signs to prove itself to a server. */
export function leadTranscript(challenge: Uint8Array, meeting: Uint8Array, session: Uint8Array): Uint8Array {
  return transcript('lead', challenge, meeting, session)
}
