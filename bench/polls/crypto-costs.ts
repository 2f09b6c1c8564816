// A poll's cryptography alone, on one thread: sizes, each step's time, and the noise.
import { majorityOf } from '@sotto/client'
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import {
  ballotLayout,
  decryptTotal,
  PUBLIC_KEY_LAYOUT,
  scalingFor,
  KEY_SHARE_BYTES,
  assignShares,
} from '@sotto/he-wasm/polls'
import { rootMeanSquare } from 'simple-statistics'
import { timeOnCpu } from '../support/resources.ts'
import { threeDigits } from '../support/statistics.ts'

/** Boudko and Grønvold's figures, with OpenFHE. Their keys allow five multiplications; a poll needs none. */
export const PAPER = {
  multiplications: 5,
  keySeconds: { 3: 12.28, 4: 14.98, 5: 18.23, 6: 21.52, 7: 25.11, 8: 28.55 },
  jointKeyMB: 41,
  secretKeyMB: 14,
}

/** More slots than a poll has, so that the noise is measured well. */
const SLOTS = 1024

export async function keyFigures(trustees: number, ballots: number): Promise<object> {
  const cipher = await loadThresholdCkks()
  const threshold = majorityOf(trustees)
  const sharing = assignShares(trustees, threshold)
  const held = sharing.filter(({ holders }) => holders.includes(0)).length
  const seed = crypto.getRandomValues(new Uint8Array(32))
  const [{ shares, publicKey }, dealMs] = timeOnCpu(() => cipher.generateKeyShares(seed, sharing.length))
  const scaling = { ...scalingFor({ slots: SLOTS, bound: 1, ballots, shares: shares.length }), scaleBits: 0 }
  const [all, encryptMs] = timeOnCpu(() =>
    Array.from({ length: ballots }, () => cipher.encrypt({ seed, publicKey }, [], scaling)),
  )
  const total = ballotLayout(SLOTS).sum(all)!
  const [bare, partialsMs] = timeOnCpu(() =>
    cipher.decryptionShares(shares, total, { ...scaling, floodBits: 0 }),
  )
  const flooded = bare.with(0, cipher.decryptionShares(shares.slice(0, 1), total, scaling)[0]!)
  const [noise, flood] = [bare, flooded].map((partials) =>
    rootMeanSquare(decryptTotal(total, partials, scaling)!),
  ) as [number, number]
  return {
    threshold,
    shares: shares.length,
    jointKeyKB: threeDigits((PUBLIC_KEY_LAYOUT.bytes + seed.length) / 1000),
    secretKB: threeDigits((held * KEY_SHARE_BYTES) / 1000),
    allSharesMs: threeDigits(dealMs),
    ballotMs: threeDigits(encryptMs / ballots),
    partialsMs: threeDigits((partialsMs * held) / shares.length),
    noiseBits: threeDigits(Math.log2(noise)),
    floodOverNoiseBits: threeDigits(Math.log2(flood / noise)),
  }
}
