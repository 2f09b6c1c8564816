import { type Scheme, SHARE_BYTES, type SumKind, type Terms, type TrusteeSum } from '../scheme.ts'
import { ballotEquations, castBallot, polynomialsIn } from './ballot.ts'
import { bitsOf, secretCount, tallyOfTotals } from './ballot-layout.ts'
import { allHold, whichHold } from './equations.ts'
import {
  combine,
  ELEMENT_BYTES,
  type Opening,
  Point,
  readScalars,
  writePoints,
  writeScalars,
} from './pedersen.ts'
import { secretOf, shareEquation } from './sharing.ts'

/** Larger batches are hardly faster, and take more memory. */
const BATCH = 128

function inBatches<T>(items: readonly T[], check: (batch: T[]) => boolean[]): boolean[] {
  const length = Math.ceil(items.length / BATCH)
  return Array.from({ length }, (_, i) => check(items.slice(i * BATCH, (i + 1) * BATCH))).flat()
}

const writeOpenings = (openings: readonly Opening[]): Uint8Array =>
  writeScalars(openings.flatMap(({ value, blinding }) => [value, blinding]))

function readOpenings(bytes: Uint8Array, length: number): Opening[] | undefined {
  const scalars = readScalars(bytes, 2 * length)
  return (
    scalars && Array.from({ length }, (_, i) => ({ value: scalars[2 * i]!, blinding: scalars[2 * i + 1]! }))
  )
}

function writeShare(openings: readonly Opening[]): Uint8Array {
  const share = new Uint8Array(SHARE_BYTES)
  share.set(writeOpenings(openings))
  return share
}

function readShare({ notice }: Terms, share: Uint8Array): Opening[] | undefined {
  const length = secretCount(notice.question)
  return readOpenings(share.subarray(0, 2 * length * ELEMENT_BYTES), length)
}

/** The first secret is the turnout, and the rest are the totals. */
const partOf = <T>(secrets: readonly T[], kind: SumKind): T[] =>
  kind === 'turnout' ? secrets.slice(0, 1) : secrets.slice(1)

function open(sums: readonly TrusteeSum[]): bigint[] {
  const length = sums[0]!.body.length / (2 * ELEMENT_BYTES)
  const held = sums.map(({ trustee, body }) => ({ trustee, shares: readOpenings(body, length)! }))
  return Array.from({ length }, (_, i) =>
    secretOf(held.map(({ trustee, shares }) => ({ trustee, share: shares[i]! }))),
  )
}

/** Takes any bits, so that tests can play a voter who cheats. */
export function ballotOfBits(
  terms: Terms,
  index: number,
  bits: readonly bigint[],
): { body: Uint8Array; shares: Uint8Array[] } {
  const { body, shares } = castBallot(terms, index, bits)
  return { body, shares: shares.map(writeShare) }
}

/** Secret ballots by verifiable secret sharing. There is no joint key. */
export const VSS: Scheme = {
  createKeyShare: () => ({ keyShare: new Uint8Array(), publicKey: new Uint8Array() }),

  createBallot: (terms, index, vote, hasVoted) =>
    ballotOfBits(terms, index, bitsOf(terms.notice.question, vote, hasVoted)),

  checkBallots: (terms, ballots) =>
    inBatches(ballots, (batch) => whichHold(batch.map((ballot) => ballotEquations(terms, ballot)))),

  checkShares: (terms, dealt) =>
    inBatches(dealt, (batch) =>
      whichHold(
        batch.map(({ body, trustee, share }) => {
          const polynomials = polynomialsIn(terms.notice, body)
          return readShare(terms, share)?.map((opening, i) =>
            shareEquation(polynomials[i]!, trustee, opening),
          )
        }),
      ),
    ),

  addBallots({ notice }, bodies) {
    const zeros = Array.from({ length: secretCount(notice.question) * notice.threshold }, () => Point.ZERO)
    const add = (sum: Point[], body: Uint8Array): Point[] =>
      polynomialsIn(notice, body)
        .flat()
        .map((point, i) => sum[i]!.add(point))
    return writePoints(bodies.reduce(add, zeros))
  },

  addShares(terms, _total, shares) {
    const held = shares.map((share) => readShare(terms, share)!)
    const sums = Array.from({ length: secretCount(terms.notice.question) }, (_, i) =>
      combine(held.map((openings) => [openings[i]!, 1n])),
    )
    return { turnout: writeOpenings(partOf(sums, 'turnout')), totals: writeOpenings(partOf(sums, 'totals')) }
  },

  checkSum({ notice }, total, kind, { trustee, body }) {
    const polynomials = partOf(polynomialsIn(notice, total), kind)
    const sums = readOpenings(body, polynomials.length)
    return sums !== undefined && allHold(sums.map((sum, i) => shareEquation(polynomials[i]!, trustee, sum)))
  },

  openTurnout: (_terms, _total, sums) => Number(open(sums)[0]),

  openTotals: ({ notice }, _total, sums, counted) =>
    tallyOfTotals(notice.question, open(sums), counted.length),
}
