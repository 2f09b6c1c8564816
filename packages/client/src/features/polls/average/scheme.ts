// Averages of vectors, by threshold CKKS. Every trustee is needed to decrypt.
//
// Nothing proves that a ciphertext is well formed, and a party who chooses its own c1 can read the joint key from
// the total. So each party also masks its c0, with a seed that it shares with each trustee (Bonawitz and others,
// 2017). A trustee takes away only the sum of its masks, so even the key opens only the total.
import { randomBytes } from '@noble/curves/utils.js'
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import {
  ballotLayout,
  decryptionShareLayout,
  decryptSlots,
  expandSeed,
  PUBLIC_KEY_LAYOUT,
  type ResidueVectors,
  type Scaling,
  scalingFor,
} from '@sotto/he-wasm/polls'
import type { PollNotice } from '@sotto/protocol'
import { COUNTED_SLOTS } from '../notice.ts'
import { type Scheme, SHARE_BYTES, type SumKind, type TrusteeSum } from '../scheme.ts'
import { slotsOf, tallyOfSlots, type VectorQuestion } from './slots.ts'

const questionOf = ({ question }: PollNotice): VectorQuestion => question as VectorQuestion

export function scalingOf(notice: PollNotice): Scaling {
  return scalingFor({
    slots: COUNTED_SLOTS + questionOf(notice).length,
    bound: notice.roll.reduce((sum, { weight }) => sum + weight, 0),
    ballots: notice.roll.length,
    shares: notice.trustees.length,
  })
}

const partOf = (runs: ResidueVectors, kind: SumKind): ResidueVectors =>
  runs.map((run) => (kind === 'turnout' ? run.slice(0, 1) : run.slice(1)))
const slotsIn = ({ slots }: Scaling, kind: SumKind): number => (kind === 'turnout' ? 1 : slots - 1)

function addMasks(c0: ResidueVectors, seeds: readonly Uint8Array[], sign: 1 | -1): void {
  const slots = c0[0]!.length
  for (const seed of seeds) decryptionShareLayout(slots).add(c0, expandSeed('mask', seed, slots), sign)
}

function open(notice: PollNotice, total: Uint8Array, kind: SumKind, sums: readonly TrusteeSum[]): number[] {
  const scaling = scalingOf(notice)
  const layout = decryptionShareLayout(slotsIn(scaling, kind))
  const c0 = partOf(ballotLayout(scaling.slots).read(total)!, kind)
  return decryptSlots(
    sums.reduce((sum, { body }) => layout.add(sum, layout.read(body)!), c0),
    scaling,
  )
}

export async function loadAverageScheme(): Promise<Scheme> {
  const cipher = await loadThresholdCkks()
  return {
    // The common polynomial comes from the poll's id, which is a hash.
    createKeyShare: (id) => cipher.generateKeyShare(id),

    createBallot({ notice, id, publicKeys }, index, vote) {
      const publicKey = PUBLIC_KEY_LAYOUT.sum(publicKeys)
      if (!publicKey) return undefined
      const scaling = scalingOf(notice)
      const layout = ballotLayout(scaling.slots)
      const values = slotsOf(questionOf(notice), vote, notice.roll[index]!.weight)
      const ciphertext = layout.read(cipher.encrypt({ seed: id, publicKey }, values, scaling))!
      const shares = notice.trustees.map(() => randomBytes(SHARE_BYTES))
      addMasks(ciphertext, shares, 1)
      return { body: layout.write(ciphertext), shares }
    },

    checkBallots: ({ notice }, ballots) =>
      ballots.map(({ body }) => ballotLayout(scalingOf(notice).slots).read(body) !== undefined),

    // Any bytes are a seed. One that its party did not use makes the total noise, and there is no result.
    checkShares: (_terms, dealt) => dealt.map(() => true),

    addBallots: ({ notice }, bodies) => ballotLayout(scalingOf(notice).slots).sum(bodies)!,

    addShares({ notice }, total, seeds, keyShare) {
      const scaling = scalingOf(notice)
      const share = decryptionShareLayout(scaling.slots).read(
        cipher.decryptionShare(keyShare, total, scaling),
      )!
      addMasks(share, seeds, -1)
      const write = (kind: SumKind): Uint8Array =>
        decryptionShareLayout(slotsIn(scaling, kind)).write(partOf(share, kind))
      return { turnout: write('turnout'), totals: write('totals') }
    },

    checkSum: ({ notice }, _total, kind, { body }) =>
      decryptionShareLayout(slotsIn(scalingOf(notice), kind)).read(body) !== undefined,

    openTurnout({ notice }, total, sums) {
      const [voted = NaN] = open(notice, total, 'turnout', sums)
      const whole = Math.round(voted)
      const isCount = Math.abs(voted - whole) <= scalingOf(notice).tolerance && whole >= 0
      return isCount && whole <= notice.roll.length ? whole : undefined
    },

    openTotals({ notice }, total, sums, counted) {
      const weights = counted.map((index) => notice.roll[index]!.weight)
      const slots = open(notice, total, 'totals', sums)
      return tallyOfSlots(questionOf(notice), slots, weights, scalingOf(notice).tolerance)
    },
  }
}
