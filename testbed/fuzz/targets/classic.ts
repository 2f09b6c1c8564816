import { suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { loadEvaluators, type SeatMasks } from '@sotto/he-wasm/mixer'
import { type ClassicName, DEFAULT_SETTINGS, withSuite } from '@sotto/protocol'
import { type CheckedBytes, checkedBytesTarget } from '../checked-bytes-target.ts'

const [cryptosystems, createEvaluator] = await Promise.all([loadCryptosystems(), loadEvaluators()])

const KINDS = ['uplink', 'mask', 'keys', 'downlink'] as const
type Fixture = Record<(typeof KINDS)[number], CheckedBytes>

/** Each case passes what the suite's check accepts to node-seal, which throws if the check was too weak. */
function fixtureFor(name: ClassicName): Fixture {
  const settings = withSuite(DEFAULT_SETTINGS, name)
  const [suite, cryptosystem] = [suiteOf(settings), cryptosystems(settings)]
  const evaluator = createEvaluator(settings)
  const cipher = cryptosystem.open(cryptosystem.createSecret())!
  const uplink = cipher.encrypt(new Int16Array(suite.frameSamples + suite.overlapSamples).fill(9), 2, true)
  const [mask, keys] = [cipher.createMask('live', true), cipher.createKeys!()]
  const good = { live: evaluator.loadMask(mask), keys: evaluator.loadKeys!(keys) }

  function mix(body: Uint8Array, masks: SeatMasks): Uint8Array {
    const downlink = new Uint8Array(suite.downBytes)
    evaluator.add(1, body, { ...good, ...masks })
    evaluator.render(2, downlink, { ...good, ...masks })
    evaluator.clear()
    masks.live?.free()
    masks.keys?.free()
    return downlink
  }

  return {
    uplink: { sample: uplink, feed: (body) => suite.isUplink(body) && mix(body, {}) },
    mask: {
      sample: mask,
      feed: (bytes) => suite.isMask('live', bytes) && mix(uplink, { live: evaluator.loadMask(bytes) }),
    },
    keys: {
      sample: keys,
      feed: (bytes) => suite.keys!.accepts(bytes) && mix(uplink, { keys: evaluator.loadKeys!(bytes) }),
    },
    downlink: { sample: mix(uplink, {}), feed: (body) => cipher.decrypt(body) },
  }
}

let fixtures: Fixture[] | undefined

export const CLASSIC_TARGETS = KINDS.map((kind) =>
  checkedBytesTarget(`a classic ${kind}, then SEAL`, 500, () => {
    fixtures ??= [fixtureFor('bfv-128-ssm'), fixtureFor('ckks-128-ssm')]
    return fixtures.map((fixture) => fixture[kind])
  }),
)
