import assert from 'node:assert/strict'
import { suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems, speakersIn } from '@sotto/he-wasm/member'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import {
  centred,
  compactParametersOf,
  HINT_WORDS,
  hintOf,
  Polynomial,
  precisionOf,
  unpackKey,
} from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS, type Settings } from '@sotto/protocol'
import type { Random } from '../../random.ts'
import { stateless, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'
import { filled } from '../samples.ts'

const [cryptosystems, createEvaluator] = await Promise.all([loadCryptosystems(), loadEvaluators()])

const SETTINGS: Settings[] = [
  DEFAULT_SETTINGS,
  { ...DEFAULT_SETTINGS, sampleRate: 8000, batchMs: 10 },
  { ...DEFAULT_SETTINGS, level: 256, sampleRate: 48_000 },
]

/** For each of the settings: a key, an evaluator, and valid bytes of every kind that pass between them. */
const FIXTURES = SETTINGS.map((settings) => {
  const [suite, parameters] = [suiteOf(settings), compactParametersOf(settings)]
  const [cryptosystem, evaluator] = [cryptosystems(settings), createEvaluator(settings)]
  const secret = {
    audioKey: filled(parameters.small.n / 4, 0x19),
    maskKey: filled(parameters.large.n / 4, 0x19),
    seed: filled(32),
  }
  const cipher = cryptosystem.open(secret)!
  const uplink = cipher.encrypt(new Int16Array(suite.frameSamples + suite.overlapSamples).fill(9), 2, true)
  const downlink = new Uint8Array(suite.downBytes)
  evaluator.add(1, uplink)
  evaluator.render(2, downlink)
  evaluator.clear()
  const samples = {
    key: secret.audioKey,
    uplink,
    downlink,
    mask: cipher.createMask('rooms', true),
    keys: cipher.createKeys!(),
  }
  const keys = evaluator.loadKeys!(samples.keys)
  const coefficients = new Polynomial(new Uint8Array(8 * parameters.small.n))
  return { suite, parameters, cryptosystem, evaluator, secret, cipher, samples, keys, coefficients }
})
type Fixture = (typeof FIXTURES)[number]

const mutating = (
  name: string,
  kind: keyof Fixture['samples'],
  feed: (bytes: Uint8Array, fixture: Fixture) => boolean,
  oneIn?: number,
): Target =>
  stateless({
    name,
    oneIn,
    next(random) {
      const fixture = random.oneIn(2) ? 0 : random.below(FIXTURES.length)
      const sample = FIXTURES[fixture]!.samples[kind]
      return { fixture, bytes: random.oneIn(16) ? sample : mutateBytes(sample, random) }
    },
    feed: ({ fixture, bytes }) => feed(bytes, FIXTURES[fixture]!),
  })

function mixUplink(body: Uint8Array, { suite, evaluator }: Fixture): boolean {
  if (!suite.isUplink(body)) return false
  evaluator.add(1, body)
  evaluator.render(2, new Uint8Array(suite.downBytes))
  evaluator.clear()
  return true
}

function mixThroughMask(bytes: Uint8Array, { suite, evaluator, samples, keys }: Fixture): boolean {
  if (!suite.isMask('rooms', bytes)) return false
  const mask = evaluator.loadMask(bytes)
  const masks = { keys, in: [mask, mask], all: mask }
  evaluator.add(1, samples.uplink, masks)
  evaluator.render(1, new Uint8Array(suite.downBytes), masks)
  evaluator.clear()
  mask.free()
  return true
}

function mixThroughKeys(bytes: Uint8Array, { suite, evaluator, samples }: Fixture): boolean {
  if (!suite.keys!.accepts(bytes)) return false
  const masks = { keys: evaluator.loadKeys!(bytes), in: [evaluator.loadMask(samples.mask)] }
  evaluator.add(1, samples.uplink, masks)
  evaluator.render(1, new Uint8Array(suite.downBytes), masks)
  evaluator.clear()
  for (const mask of [masks.keys, ...masks.in]) mask.free()
  return true
}

/** Unpacks a body as `decrypt` does, without the arithmetic. */
function unpackDownlink(body: Uint8Array, { parameters, coefficients }: Fixture): boolean {
  const {
    small: { n, q },
    used,
  } = parameters
  const precision = precisionOf(parameters, body)
  if (!precision) return false
  coefficients.decompress(q, used, precision[0], body)
  coefficients.decompress(q, n, precision[1], body.subarray((-n * precision[1]) / 8))
  return true
}

function openKey(audioKey: Uint8Array, { cryptosystem, secret }: Fixture): boolean {
  const cipher = cryptosystem.open({ ...secret, audioKey })
  cipher?.close()
  return cipher !== undefined
}

const { t } = FIXTURES[0]!.parameters
const ROSTER = [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 4000, 0xffff]

/** A decryption can only give whole numbers modulo t, centred on zero, so the mutated hint has only those. */
function mutatedHint(random: Random): Float64Array {
  const hint = new Float64Array(HINT_WORDS)
  for (let left = random.below(11); left > 0; left--)
    hintOf(random.pick(ROSTER), true, t).forEach((word, i) => (hint[i]! += word))
  if (random.oneIn(2)) hint[random.below(HINT_WORDS)]! += random.size(20)
  return hint.map((word) => centred(word, t))
}

export const CIPHERTEXT_TARGETS: Target[] = [
  mutating('isUplink', 'uplink', (body, { suite }) => suite.isUplink(body)),
  mutating('isUplink, then the kernel', 'uplink', mixUplink, 20),
  mutating('isMask', 'mask', (bytes, { suite }) => suite.isMask('rooms', bytes)),
  mutating('isMask, then the kernel', 'mask', mixThroughMask, 200),
  mutating('evaluation keys, then the kernel', 'keys', mixThroughKeys, 200),
  mutating('unpackKey', 'key', (key, { parameters }) => unpackKey(key, parameters.small.n) !== undefined),
  mutating('unpackKey, then SEAL', 'key', openKey, 500),
  mutating('downlink bits', 'downlink', unpackDownlink),
  mutating('downlink bits, then decrypt', 'downlink', (body, { cipher }) => !!cipher.decrypt(body), 50),
  stateless({
    name: 'speakersIn',
    next: mutatedHint,
    feed(hint) {
      const { count, members } = speakersIn({ sums: hint, modulus: t }, ROSTER)
      assert.ok(count >= 0 && count <= ROSTER.length && [0, count].includes(members.length))
      return count > 0
    },
  }),
]
