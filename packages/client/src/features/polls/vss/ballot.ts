// A secret ballot, after Cramer, Franklin, Schoenmakers and Yung (1996): commitments to the vote, proofs that
// it is allowed, and commitments to the polynomials that share it among the trustees.
import { concatBytes } from '@noble/curves/utils.js'
import { sha256, sha512 } from '@noble/hashes/sha2.js'
import type { PollNotice } from '@sotto/protocol'
import type { BallotBody, Terms } from '../scheme.ts'
import { hashInput } from '../statements.ts'
import { bitCount, claimsOf, secretCount, secretsOf, type Sum } from './ballot-layout.ts'
import type { Equation } from './equations.ts'
import { beginProof, proofEquations, scalarsOfProof } from './or-proof.ts'
import {
  combine,
  commit,
  ELEMENT_BYTES,
  Fn,
  G,
  type Opening,
  type Point,
  randomScalar,
  readPoints,
  readScalars,
  scalarFrom,
  writePoints,
  writeScalars,
} from './pedersen.ts'
import { randomPolynomial, shareFor } from './sharing.ts'

/** One Fiat-Shamir challenge serves all the proofs. It binds them to this poll and voter, so none can be copied. */
const challengeOf = ({ stage }: Terms, index: number, points: Uint8Array): bigint =>
  scalarFrom(sha512(hashInput('challenge', stage, index, sha256(points))))

/** The body has the polynomials' commitments, the bits' commitments, the announcements, and then the scalars. */
export function castBallot(
  terms: Terms,
  index: number,
  bits: readonly bigint[],
): { body: Uint8Array; shares: Opening[][] } {
  const { question, threshold, trustees } = terms.notice
  const openings = bits.map((value) => ({ value, blinding: randomScalar() }))
  const openingOf = (sum: Sum): Opening => combine(sum.map(([bit, factor]) => [openings[bit]!, factor]))
  const polynomials = secretsOf(terms.notice, index).map((sum) => randomPolynomial(openingOf(sum), threshold))
  const proofs = claimsOf(question).map((claims) =>
    beginProof(
      claims.map(({ sum, value }) => {
        const opening = openingOf(sum)
        return { ...opening, value: Fn.sub(opening.value, value) }
      }),
    ),
  )
  const commitments = [...polynomials.flat(), ...openings].map(commit)
  const points = writePoints([...commitments, ...proofs.flatMap(({ announcements }) => announcements)])
  const challenge = challengeOf(terms, index, points)
  return {
    body: concatBytes(points, writeScalars(proofs.flatMap(({ respond }) => respond(challenge)))),
    shares: trustees.map((_, trustee) => polynomials.map((polynomial) => shareFor(polynomial, trustee))),
  }
}

/** The equations that hold if the ballot is valid. Undefined if it is malformed. */
export function ballotEquations(terms: Terms, { index, body }: BallotBody): Equation[] | undefined {
  const { question, threshold } = terms.notice
  const proofs = claimsOf(question)
  const pointCount = secretCount(question) * threshold + bitCount(question) + proofs.flat().length
  const scalarCount = proofs.reduce((sum, { length }) => sum + scalarsOfProof(length), 0)
  const pointBytes = body.subarray(0, pointCount * ELEMENT_BYTES)
  const scalars = readScalars(body.subarray(pointBytes.length), scalarCount)
  const points = scalars && readPoints(pointBytes, pointCount)
  if (!scalars || !points) return undefined

  const polynomials = secretsOf(terms.notice, index).map((sum) => ({
    sum,
    constant: points.splice(0, threshold)[0]!,
  }))
  const bits = points.splice(0, bitCount(question))
  const commitmentTo = (sum: Sum): Equation => sum.map(([bit, factor]) => [bits[bit]!, factor])
  const challenge = challengeOf(terms, index, pointBytes)
  return [
    // What is shared is what was proved, with the roll's weight.
    ...polynomials.map(({ sum, constant }): Equation => [...commitmentTo(sum), [constant, -1n]]),
    ...proofs.flatMap((claims) =>
      proofEquations(
        claims.map(({ sum, value }) => [...commitmentTo(sum), [G, -value]]),
        points.splice(0, claims.length),
        scalars.splice(0, scalarsOfProof(claims.length)),
        challenge,
      ),
    ),
  ]
}

/** For each secret, the commitments to its polynomial. A valid ballot starts with them, and so does a total. */
export function polynomialsIn({ question, threshold }: PollNotice, body: Uint8Array): Point[][] {
  const length = secretCount(question)
  const points = readPoints(body.subarray(0, length * threshold * ELEMENT_BYTES), length * threshold)!
  return Array.from({ length }, () => points.splice(0, threshold))
}
