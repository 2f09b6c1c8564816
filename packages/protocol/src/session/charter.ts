import { equalBytes } from '@noble/curves/utils.js'
import { z } from 'zod'
import { type Signer, verify } from '#ed25519'
import { list, storedTranscript } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { meetingIdOf, Signature, SigningKey } from './identity.ts'
import { Settings } from './settings.ts'

/** Milliseconds since 1970. */
const date = z.int().min(0)

/**
 * The host's signed list of who else may lead. Each co-host's entry is their certificate. The highest version
 * wins, so leaving someone out revokes them. Anyone can carry a charter to a server that has lost it.
 */
export const Charter = z.object({
  meetingKey: SigningKey,
  settings: Settings,
  version: date,
  coHosts: list(z.object({ key: SigningKey, expires: date }), LIMITS.coHosts),
  signature: Signature,
})
export type Charter = z.infer<typeof Charter>
export type CharterTerms = Pick<Charter, 'settings' | 'version' | 'coHosts'>

const signedPart = ({ settings, version, coHosts }: CharterTerms): Uint8Array =>
  storedTranscript('charter', settings, version, coHosts)

export function signCharter(meeting: Signer, { settings, version, coHosts }: CharterTerms): Charter {
  const terms = { settings, version, coHosts }
  return { meetingKey: meeting.publicKey, ...terms, signature: meeting.sign(signedPart(terms)) }
}

export function isCharterOf(meeting: Uint8Array, charter: Charter): boolean {
  const { meetingKey, signature } = charter
  return equalBytes(meetingIdOf(meetingKey), meeting) && verify(signature, signedPart(charter), meetingKey)
}

export function coHostsAt(charter: Charter, now: number): Uint8Array[] {
  return charter.coHosts.filter(({ expires }) => expires > now).map(({ key }) => key)
}

export function mayLead(charter: Charter, key: Uint8Array, now: number): boolean {
  return [charter.meetingKey, ...coHostsAt(charter, now)].some((allowed) => equalBytes(allowed, key))
}
