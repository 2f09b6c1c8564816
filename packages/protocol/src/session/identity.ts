import { hmac } from '@noble/hashes/hmac.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { z } from 'zod'
import { bytes, storedTranscript, transcript } from '../wire/encoding.ts'

export const MEETING_ID_BYTES = 16

export const MeetingId = bytes(MEETING_ID_BYTES)
export const SigningKey = bytes(32)
export const Signature = bytes(64)
/** A random name for a session: one leader's run. */
export const SessionId = bytes(16)
/** An X-Wing (X25519 and ML-KEM-768) public key for HPKE, and an encapsulation to one. */
export const HpkeKey = bytes(1216)
export const Encapsulation = bytes(1120)
export const Permit = bytes(32)

/** A host's key and a meeting's key each sign for the other. Members see this, and the server does not. */
export const Endorsement = z.object({ key: SigningKey, byHost: Signature, byMeeting: Signature })

// Invite links and stored records depend on the next three, so they never change with the protocol's version.

/** The id is a hash of the meeting's public key, so a server needs no records to know who may lead. */
export function meetingIdOf(meetingKey: Uint8Array): Uint8Array {
  return sha256(concatBytes(utf8ToBytes('sotto meeting id'), meetingKey)).slice(0, MEETING_ID_BYTES)
}

/** A permit opens one meeting on a server that asks for a token. Co-hosts get it, and never the token. */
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
