// Runs on an engine without `try_table`, and prints how many samples come back wrong from each suite.
import { readFileSync } from 'node:fs'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { loadCryptosystems } from '../../src/member/index.ts'
import { packedPirClients } from '../../src/member/lines/packed.ts'
import { loadEvaluators } from '../../src/mixer/index.ts'
import { suiteOf } from '../../src/params/index.ts'
import { loadSeal } from '../../src/params/rlwe/seal.ts'

const [cryptosystems, evaluators] = [await loadCryptosystems(), await loadEvaluators()]

function wrongSamples(settings) {
  const suite = suiteOf(settings)
  const cipher = cryptosystems(settings).open(cryptosystems(settings).createSecret())
  const evaluator = evaluators(settings)
  const keys = suite.keys && evaluator.loadKeys(cipher.createKeys())
  const masks = (open) => ({ keys, live: evaluator.loadMask(cipher.createMask('live', open)) })
  const voice = Int16Array.from({ length: suite.frameSamples + suite.overlapSamples }, (_, i) => 97 * i)
  for (const seat of [1, 2, 3]) evaluator.add(seat, cipher.encrypt(voice, seat, false), masks(seat < 3))
  const { samples } = cipher.decrypt(evaluator.render(4, new Uint8Array(suite.downSizes.at(-1)), { keys }))
  return voice.filter((sample, i) => samples[i] !== 2 * sample).length
}

const pir = packedPirClients(await loadSeal())
console.log(
  JSON.stringify({
    hasTryTable: WebAssembly.validate(readFileSync(process.argv[2])),
    wrong: [DEFAULT_SETTINGS, { ...DEFAULT_SETTINGS, level: 256 }].map(wrongSamples),
    queryPieces: pir.open(pir.createKey()).query(0, 1).length,
  }),
)
