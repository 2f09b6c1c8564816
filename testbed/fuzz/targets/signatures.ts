// The schemas fix the lengths of keys and signatures, but their bytes can be anything.
import assert from 'node:assert/strict'
import { isCharterOf, meetingIdOf } from '@sotto/protocol'
import { openSslEd25519, portableEd25519 } from '@sotto/protocol/testing'
import type { Random } from '../../random.ts'
import { stateless, type Target } from '../fuzzer.ts'
import { mutateBytes, overwriteBytes } from '../mutate-bytes.ts'
import { CHARTER, filled, HOST } from '../samples.ts'

/** Points of order 1, 2, 4 and 8, non-canonical encodings, bytes that are no point, and the group's order. */
const HOSTILE = [
  `01${'00'.repeat(31)}`,
  `ec${'ff'.repeat(30)}7f`,
  '00'.repeat(32),
  '26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05',
  `01${'00'.repeat(30)}80`,
  `ee${'ff'.repeat(30)}7f`,
  'ff'.repeat(32),
  `02${'00'.repeat(31)}`,
  `edd3f55c1a631258d69cf7a2def9de14${'00'.repeat(15)}10`,
].map((hex) => Uint8Array.from(Buffer.from(hex, 'hex')))

function mutateKey(key: Uint8Array, random: Random): Uint8Array {
  if (random.oneIn(2)) return key
  return random.oneIn(2) ? random.pick(HOSTILE) : overwriteBytes(key, random)
}

function mutateSignature(signature: Uint8Array, random: Random): Uint8Array {
  if (random.oneIn(2)) return signature
  return Uint8Array.of(
    ...mutateKey(signature.subarray(0, 32), random),
    ...mutateKey(signature.subarray(32), random),
  )
}

const MESSAGE = filled(80)
const SIGNATURE = HOST.sign(MESSAGE)

const verifier = (name: string, verify: typeof portableEd25519.verify, oneIn: number): Target =>
  stateless({
    name,
    oneIn,
    next: (random) => ({
      signature: mutateSignature(SIGNATURE, random),
      message: random.oneIn(8) ? mutateBytes(MESSAGE, random) : MESSAGE,
      key: mutateKey(HOST.publicKey, random),
    }),
    feed: ({ signature, message, key }) => verify(signature, message, key),
  })

/** A tab uses the portable verifier and a server uses OpenSSL. They must never disagree. */
function verifyBothWays(...signed: Parameters<typeof portableEd25519.verify>): boolean {
  const valid = portableEd25519.verify(...signed)
  assert.equal(openSslEd25519.verify(...signed), valid)
  return valid
}

export const SIGNATURE_TARGETS: Target[] = [
  verifier('verify (OpenSSL)', openSslEd25519.verify, 10),
  verifier('verify (portable)', verifyBothWays, 100),
  stateless({
    name: 'isCharterOf',
    oneIn: 10,
    next: (random) => ({
      ...CHARTER,
      meetingKey: mutateKey(CHARTER.meetingKey, random),
      signature: mutateSignature(CHARTER.signature, random),
      version: random.oneIn(8) ? random.size(40) : CHARTER.version,
    }),
    // A meeting's id is derived from its key, so anyone can make a meeting with a hostile key.
    feed: (charter) => isCharterOf(meetingIdOf(charter.meetingKey), charter),
  }),
]
