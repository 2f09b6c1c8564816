// The one kind of proof that a ballot uses: "one of these points is a multiple of H". It is Schnorr's proof,
// joined by OR as in Cramer, Damgård and Schoenmakers (1994). It hides perfectly which point that is.
import type { Equation } from './equations.ts'
import { commit, Fn, H, type Opening, type Point, randomScalar } from './pedersen.ts'

/** A proof about n points has n − 1 challenges, since they add up to the verifier's, and then n responses. */
export const scalarsOfProof = (points: number): number => 2 * points - 1

/**
 * Begins a proof about the commitments with these openings, of which one must have the value zero. Every
 * branch is first simulated, so the true one takes the same work as the others.
 */
export function beginProof(openings: readonly Opening[]): {
  announcements: Point[]
  respond: (challenge: bigint) => bigint[]
} {
  const branches = openings.map((opening) => ({ ...opening, c: randomScalar(), z: randomScalar() }))
  const known = branches.findIndex(({ value }) => value === 0n)
  return {
    // A = zH − cP
    announcements: branches.map(({ value, blinding, c, z }) =>
      commit({ value: -c * value, blinding: z - c * blinding }),
    ),
    respond(challenge) {
      // Where P = rH, the same A also fits the challenge c + d, with the response z + dr.
      const rest = branches.reduce((left, { c }) => left - c, challenge)
      const changes = branches.map((_, i) => rest * BigInt(i === known))
      return [
        ...branches.slice(0, -1).map(({ c }, i) => Fn.create(c + changes[i]!)),
        ...branches.map(({ z, blinding }, i) => Fn.create(z + changes[i]! * blinding)),
      ]
    },
  }
}

/** A + cP − zH = 0 for each point P, which is given as a sum of terms. */
export function proofEquations(
  points: readonly Equation[],
  announcements: readonly Point[],
  scalars: readonly bigint[],
  challenge: bigint,
): Equation[] {
  const given = scalars.slice(0, points.length - 1)
  const challenges = [...given, given.reduce((left, c) => left - c, challenge)]
  const responses = scalars.slice(given.length)
  return points.map((terms, i) => [
    [announcements[i]!, 1n],
    ...terms.map(([point, factor]) => [point, factor * challenges[i]!] as const),
    [H, -responses[i]!],
  ])
}
