import { suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { loadEvaluators, type SeatMasks } from '@sotto/he-wasm/mixer'
import { type ClassicName, DEFAULT_SETTINGS, withSuite } from '@sotto/protocol'
import { harness, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'

const [cryptosystems, createEvaluator] = await Promise.all([loadCryptosystems(), loadEvaluators()])

type Kind = 'uplink' | 'mask' | 'keys' | 'downlink'

interface Fixture {
  samples: Record<Kind, Uint8Array>
  /** Each passes what the suite's check accepts to node-seal, which throws if the check was too weak. */
  feeds: Record<Kind, (bytes: Uint8Array) => boolean>
}

function fixtureFor(name: ClassicName): Fixture {
  const settings = withSuite(DEFAULT_SETTINGS, name)
  const [suite, cryptosystem, evaluator] = [
    suiteOf(settings),
    cryptosystems(settings),
    createEvaluator(settings),
  ]
  const cipher = cryptosystem.open(cryptosystem.createSecret())!
  const uplink = cipher.encrypt(new Int16Array(suite.frameSamples + suite.overlapSamples).fill(9), 2, true)
  const [mask, keys] = [cipher.createMask(true), cipher.createRelinKeys!()]
  const good = { live: evaluator.loadMask(mask), relinKeys: evaluator.loadRelinKeys!(keys) }

  function mix(body: Uint8Array, masks: SeatMasks): Uint8Array {
    const downlink = new Uint8Array(suite.downBytes)
    evaluator.add(1, body, { ...good, ...masks })
    evaluator.render(2, downlink, { ...good, ...masks })
    evaluator.clear()
    masks.live?.free()
    masks.relinKeys?.free()
    return downlink
  }

  return {
    samples: { uplink, mask, keys, downlink: mix(uplink, {}) },
    feeds: {
      uplink: (body) => suite.isUplink(body) && Boolean(mix(body, {})),
      mask: (bytes) => suite.isMask(bytes) && Boolean(mix(uplink, { live: evaluator.loadMask(bytes) })),
      keys: (bytes) =>
        suite.keys!.accepts(bytes) && Boolean(mix(uplink, { relinKeys: evaluator.loadRelinKeys!(bytes) })),
      downlink: (body) => cipher.decrypt(body) !== undefined,
    },
  }
}

let fixtures: Fixture[] | undefined

const mutating = (kind: Kind): Target => ({
  name: `a classic ${kind}, then SEAL`,
  oneIn: 500,
  open(random) {
    const all = (fixtures ??= [fixtureFor('bfv-128-ssm'), fixtureFor('ckks-128-ssm')])
    return harness({
      next() {
        const fixture = random.below(all.length)
        const sample = all[fixture]!.samples[kind]
        return { fixture, bytes: random.oneIn(8) ? sample : mutateBytes(sample, random) }
      },
      feed: ({ fixture, bytes }) => all[fixture]!.feeds[kind](bytes),
    })
  },
})

export const CLASSIC_TARGETS = (['uplink', 'mask', 'keys', 'downlink'] as const).map(mutating)
