import assert from 'node:assert/strict'
import { loadOfflineBackend, offlineSuiteOf } from '@sotto/he-wasm/offline'
import { CURVES } from '@sotto/he-wasm/testing'
import type { ElGamalName } from '@sotto/protocol'
import type { Random } from '../../random.ts'
import { type CheckedBytes, checkedBytesTarget } from '../checked-bytes-target.ts'
import type { Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'

async function fixtureFor(name: ElGamalName): Promise<Record<'sum' | 'decrypt', CheckedBytes>> {
  const settings = { suite: name, sampleRate: 8000, batchMs: 10 } as const
  const [suite, { cryptosystem, evaluator }] = [offlineSuiteOf(settings), await loadOfflineBackend(settings)]
  const cipher = cryptosystem.open(cryptosystem.createSecret())!
  const sample = cipher.encrypt(new Int16Array(suite.frameSamples + suite.overlapSamples).fill(9), 2, true)
  const mutate = (random: Random): Uint8Array =>
    mutatePoints(sample, 2 * CURVES[name].coordinateBytes, random)

  /** Whatever passes the check must come out of the mix unchanged, for a listener who sent another frame. */
  function sum(bytes: Uint8Array): boolean {
    if (!suite.isUplink(bytes)) return false
    const out = new Uint8Array(suite.downBytes)
    evaluator.add(1, bytes)
    evaluator.add(2, sample)
    evaluator.render(2, out)
    evaluator.clear()
    assert.equal(Buffer.compare(out, bytes), 0)
    return true
  }

  function decrypt(bytes: Uint8Array): boolean {
    const opens = cipher.decrypt(bytes) !== undefined
    const isEmptySum = bytes.length === sample.length && !bytes.some(Boolean)
    assert.equal(opens, Buffer.compare(bytes, sample) === 0 || isEmptySum)
    return opens
  }

  return { sum: { sample, mutate, feed: sum }, decrypt: { sample, mutate, feed: decrypt } }
}

/** Random changes almost never give a point on the curve, so whole points are also copied or zeroed. */
function mutatePoints(body: Uint8Array, pointBytes: number, random: Random): Uint8Array {
  if (!random.oneIn(4)) return mutateBytes(body, random)
  const bytes = body.slice()
  const somePoint = (): number => pointBytes * random.below(body.length / pointBytes)
  for (let left = random.below(3); left > 0; left--) {
    const [to, from] = [somePoint(), somePoint()]
    if (random.oneIn(2)) bytes.fill(0, to, to + pointBytes)
    else bytes.copyWithin(to, from, from + pointBytes)
  }
  return bytes
}

/** Both kinds of curve, and a coordinate of 28 bytes, which is not a whole number of 64-bit words. */
const FIXTURES = await Promise.all([fixtureFor('elgamal-secp256k1'), fixtureFor('elgamal-p224')])

export const ELGAMAL_TARGETS: Target[] = [
  checkedBytesTarget('ElGamal points, then the sum', 10, () => FIXTURES.map(({ sum }) => sum)),
  checkedBytesTarget('ElGamal points, then decrypt', 500, () => FIXTURES.map(({ decrypt }) => decrypt)),
]
