import assert from 'node:assert/strict'
import type { Suite } from '@sotto/he-wasm'
import type { Cipher } from '@sotto/he-wasm/member'
import type { Evaluator } from '@sotto/he-wasm/mixer'
import { loadOfflineBackend, offlineSuiteOf } from '@sotto/he-wasm/offline'
import { CURVES } from '@sotto/he-wasm/testing'
import type { ElGamalName } from '@sotto/protocol'
import type { Random } from '../../random.ts'
import { stateless, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'

interface Fixture {
  suite: Suite
  cipher: Cipher
  evaluator: Evaluator
  body: Uint8Array
  pointBytes: number
}

async function fixtureFor(name: ElGamalName): Promise<Fixture> {
  const settings = { suite: name, sampleRate: 8000, batchMs: 10 } as const
  const [suite, { cryptosystem, evaluator }] = [offlineSuiteOf(settings), await loadOfflineBackend(settings)]
  const cipher = cryptosystem.open(cryptosystem.createSecret())!
  const body = cipher.encrypt(new Int16Array(suite.frameSamples + suite.overlapSamples).fill(9), 2, true)
  return { suite, cipher, evaluator, body, pointBytes: 2 * CURVES[name].coordinateBytes }
}

/** Both kinds of curve, and a coordinate of 28 bytes, which is not a whole number of 64-bit words. */
const FIXTURES = await Promise.all([fixtureFor('elgamal-secp256k1'), fixtureFor('elgamal-p224')])

/** Random changes almost never give a point on the curve, so whole points are also copied or zeroed. */
function mutant({ body, pointBytes }: Fixture, random: Random): Uint8Array {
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

const mutating = (
  name: string,
  feed: (bytes: Uint8Array, fixture: Fixture) => boolean,
  oneIn: number,
): Target =>
  stateless({
    name,
    oneIn,
    next(random) {
      const fixture = random.below(FIXTURES.length)
      return { fixture, bytes: mutant(FIXTURES[fixture]!, random) }
    },
    feed: ({ fixture, bytes }) => feed(bytes, FIXTURES[fixture]!),
  })

/** Whatever passes the check must come out of the mix unchanged, for a listener who sent another frame. */
function mixUplink(bytes: Uint8Array, { suite, evaluator, body }: Fixture): boolean {
  if (!suite.isUplink(bytes)) return false
  const out = new Uint8Array(suite.downBytes)
  evaluator.add(1, bytes)
  evaluator.add(2, body)
  evaluator.render(2, out)
  evaluator.clear()
  assert.equal(Buffer.compare(out, bytes), 0)
  return true
}

function decrypt(bytes: Uint8Array, { cipher, body }: Fixture): boolean {
  const heard = cipher.decrypt(bytes)
  assert.equal(
    heard !== undefined,
    Buffer.compare(bytes, body) === 0 || (bytes.length === body.length && !bytes.some(Boolean)),
  )
  return heard !== undefined
}

export const ELGAMAL_TARGETS: Target[] = [
  mutating('ElGamal points, then the sum', mixUplink, 10),
  mutating('ElGamal points, then decrypt', decrypt, 500),
]
