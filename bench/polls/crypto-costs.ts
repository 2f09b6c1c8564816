// The cryptography of an average alone, on one thread: sizes, each step's time, and the noise.
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import {
  ballotLayout,
  decryptionShareLayout,
  decryptSlots,
  PUBLIC_KEY_LAYOUT,
  scalingFor,
} from '@sotto/he-wasm/polls'
import { rootMeanSquare } from 'simple-statistics'
import { timeOnCpu } from '../support/resources.ts'
import { threeDigits } from '../support/statistics.ts'

/** Boudko and Grønvold's figures, with OpenFHE. Their keys allow five multiplications; an average needs none. */
export const PAPER = {
  multiplications: 5,
  keySeconds: { 3: 12.28, 4: 14.98, 5: 18.23, 6: 21.52, 7: 25.11, 8: 28.55 },
  jointKeyMB: 41,
  secretKeyMB: 14,
}

/** Enough slots to measure the noise well. */
const SLOTS = 1024

export async function keyFigures(trustees: number, ballots: number): Promise<object> {
  const cipher = await loadThresholdCkks()
  const seed = crypto.getRandomValues(new Uint8Array(32))
  const [deals, dealMs] = timeOnCpu(() =>
    Array.from({ length: trustees }, () => cipher.generateKeyShare(seed)),
  )
  const publicKey = PUBLIC_KEY_LAYOUT.sum(deals.map((deal) => deal.publicKey))!
  const scaling = { ...scalingFor({ slots: SLOTS, bound: 1, ballots, shares: trustees }), scaleBits: 0 }
  const [all, encryptMs] = timeOnCpu(() =>
    Array.from({ length: ballots }, () => cipher.encrypt({ seed, publicKey }, [], scaling)),
  )
  const total = ballotLayout(SLOTS).sum(all)!
  const [bare, partialsMs] = timeOnCpu(() =>
    deals.map(({ keyShare }) => cipher.decryptionShare(keyShare, total, { ...scaling, floodBits: 0 })),
  )
  const flooded = bare.with(0, cipher.decryptionShare(deals[0]!.keyShare, total, scaling))
  const layout = decryptionShareLayout(SLOTS)
  const [noise, flood] = [bare, flooded].map((partials) =>
    rootMeanSquare(
      decryptSlots(layout.read(layout.sum([total.subarray(0, layout.bytes), ...partials])!)!, scaling),
    ),
  ) as [number, number]
  return {
    shares: trustees,
    jointKeyKB: threeDigits((PUBLIC_KEY_LAYOUT.bytes + seed.length) / 1000),
    secretKB: threeDigits(deals[0]!.keyShare.length / 1000),
    allSharesMs: threeDigits(dealMs),
    ballotMs: threeDigits(encryptMs / ballots),
    partialsMs: threeDigits(partialsMs / trustees),
    noiseBits: threeDigits(Math.log2(noise)),
    floodOverNoiseBits: threeDigits(Math.log2(flood / noise)),
  }
}
