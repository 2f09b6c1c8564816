import {
  BATCH_TIMES_MS,
  DEFAULT_SETTINGS,
  FRAME_HEADER_BYTES,
  SAMPLE_RATES,
  SECURITY_LEVELS,
} from '@sotto/protocol'
import * as fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { BitReader, BitWriter } from '../src/params/rlwe/bits.ts'
import { compactParametersOf, LEVELS, SWITCH_MODULUS } from '../src/params/compact/parameters.ts'
import { addParity, centred, correctErrors } from '../src/params/compact/parity.ts'
import { BfvContext } from '../src/params/rlwe/bfv-context.ts'
import { loadSeal } from '../src/params/rlwe/seal.ts'
import { loadCryptosystems, speakersIn } from '../src/member/index.ts'
import { hintOf } from '../src/member/speaker-hint.ts'
import { loadEvaluators } from '../src/mixer/index.ts'
import { compileKernel, KernelInstance } from '../src/mixer/kernel.ts'
import { loadReferenceEvaluators } from '../src/testing.ts'
import { SeededCiphertextLoader } from '../src/offline/reference/seeded-ciphertext-loader.ts'
import { suiteOf } from '../src/params/index.ts'
import { largestGap, noise, open, render, sum, voiceOf } from './signals.ts'

const cryptosystem = await loadCryptosystems()
const kernel = await loadEvaluators()
const reference = await loadReferenceEvaluators()

const everySetting = SECURITY_LEVELS.flatMap((level) =>
  SAMPLE_RATES.flatMap((sampleRate) =>
    BATCH_TIMES_MS.map((batchMs) => ({ ...DEFAULT_SETTINGS, level, sampleRate, batchMs })),
  ),
)

describe.each(everySetting)('$level bits, $sampleRate Hz, $batchMs ms', (settings) => {
  const suite = suiteOf(settings)

  test('each listener hears the exact sum of the others, from the kernel as from node-seal', async () => {
    const cipher = open(cryptosystem(settings))
    const evaluators = [kernel(settings), reference(settings)]
    const senders = fc.array(fc.record({ seed: fc.nat(), peak: fc.constantFrom(0, 1, 500, 32_767) }), {
      maxLength: 8,
    })
    await fc.assert(
      fc.property(senders, (voices) => {
        const frames = voices.map(({ seed, peak }) => noise(suite, seed, peak))
        const bodies = frames.map((frame, seat) => cipher.encrypt(frame, seat + 1, true))
        for (const evaluator of evaluators) bodies.forEach((body, seat) => evaluator.add(seat, body))
        // The last seat sent nothing.
        for (let seat = 0; seat <= frames.length; seat++) {
          const [ours, theirs] = evaluators.map((evaluator) => render(evaluator, suite, seat))
          expect(largestGap(settings, ours, theirs)).toBeLessThanOrEqual(1)
          const expected = sum(suite, frames.toSpliced(seat, 1))
          const own = voiceOf(frames[seat], seat + 1, true)
          expect(cipher.decrypt(ours, own)?.samples).toEqual(expected)
          expect(cipher.decrypt(theirs, own)?.samples).toEqual(expected)
        }
        expect(bodies.every((body) => suite.isUplink(body))).toBe(true)
        for (const evaluator of evaluators) evaluator.clear()
      }),
      { numRuns: 4 },
    )
    for (const owner of [cipher, ...evaluators]) owner.close()
  })

  test('the kernel agrees with node-seal on bytes that no honest client sends', async () => {
    const evaluators = [kernel(settings), reference(settings)]
    const length = suite.upBytes
    await fc.assert(
      fc.property(fc.uint8Array({ minLength: length, maxLength: length }), (body) => {
        for (const evaluator of evaluators) evaluator.add(0, body)
        const [ours, theirs] = evaluators.map((evaluator) => render(evaluator, suite, 1))
        expect(largestGap(settings, ours, theirs)).toBeLessThanOrEqual(1)
        for (const evaluator of evaluators) evaluator.clear()
      }),
      { numRuns: 3, examples: [[new Uint8Array(length)], [new Uint8Array(length).fill(255)]] },
    )
    for (const evaluator of evaluators) evaluator.close()
  })
})

test.each(SECURITY_LEVELS)('1,000 senders, 8 of them at full scale, mix exactly at %i bits', (level) => {
  const settings = { ...DEFAULT_SETTINGS, level }
  const suite = suiteOf(settings)
  const cipher = open(cryptosystem(settings))
  const evaluator = kernel(settings)
  const roster = Array.from({ length: 1000 }, (_, seat) => seat + 1)
  const frames = roster.map((id) =>
    id <= 8 ? noise(suite, id, 32_767).fill(32_767, 0, 9).fill(-32_768, 9, 19) : noise(suite, id, 20),
  )
  frames.forEach((frame, seat) => evaluator.add(seat, cipher.encrypt(frame, seat + 1, seat < 8)))

  for (const seat of [0, 7, 8, 999, 1000]) {
    const heard = cipher.decrypt(render(evaluator, suite, seat), voiceOf(frames[seat], seat + 1, seat < 8))
    expect(heard?.samples).toEqual(sum(suite, frames.toSpliced(seat, 1)))
    expect(speakersIn(heard.hint, roster).members).toEqual(roster.slice(0, 8).toSpliced(seat, 1))
  }
})

describe('at the defaults', () => {
  const suite = suiteOf(DEFAULT_SETTINGS)
  const system = cryptosystem(DEFAULT_SETTINGS)
  const secret = system.createSecret()
  const cipher = system.open(secret)
  const speech = noise(suite, 1, 20_000)
  const mixOf = (...bodies) => {
    const evaluator = kernel(DEFAULT_SETTINGS)
    bodies.forEach((body, seat) => evaluator.add(seat, body))
    return render(evaluator, suite, -1)
  }

  test('a meeting of over 100 sends larger frames, and frames of both sizes add up', () => {
    const bodies = [100, 101].map((senders) => cipher.encrypt(speech, 1, false, undefined, senders))
    expect(bodies.map(({ length }) => length)).toEqual([2622, 2878])
    expect(cipher.decrypt(mixOf(...bodies)).samples).toEqual(Int32Array.from(speech, (sample) => 2 * sample))
  })

  test('a frame is at most 2.7 KB up and 4.7 KB down, in speech as in silence', () => {
    expect(cipher.encrypt(speech, 1, true)).toHaveLength(suite.upBytes)
    expect(cipher.encrypt(noise(suite, 1, 0), 1, false)).toHaveLength(suite.upBytes)
    expect(FRAME_HEADER_BYTES + suite.upBytes).toBeLessThanOrEqual(2700)
    expect(FRAME_HEADER_BYTES + suite.downBytes).toBeLessThanOrEqual(4700)
  })

  test('a second holder of the secret decrypts, and the holder of another does not', () => {
    const mix = mixOf(cipher.encrypt(speech, 1, true))
    expect(system.open(secret).decrypt(mix)?.samples).toEqual(Int32Array.from(speech))
    expect(open(system).decrypt(mix)).toBeUndefined()
    expect(system.open({ ...secret, seed: new Uint8Array(32) }).decrypt(mix)).toBeUndefined()
  })

  test('sound that the server adds fails the check words', async () => {
    const mix = mixOf(cipher.encrypt(speech, 1, true))
    await fc.assert(
      fc.property(fc.nat(compactParametersOf(DEFAULT_SETTINGS).used - 1), fc.nat(7), (coefficient, bit) => {
        const altered = mix.slice()
        altered[2 * coefficient + 1] ^= 1 << bit
        expect(cipher.decrypt(altered)).toBeUndefined()
      }),
    )
  })

  test('any number of hostile frames leaves node-seal unharmed', () => {
    for (let i = 0; i < 1000; i++) {
      const length = suite.downBytes + (i % 10 === 0 ? (i % 3) * 2 - 1 : 0)
      expect(cipher.decrypt(new Uint8Array(length).fill(1 + (i % 254)))).toBeUndefined()
    }
    expect(cipher.decrypt(mixOf(cipher.encrypt(speech, 1, true)))?.samples).toEqual(Int32Array.from(speech))
  })

  test('a key of the wrong size or range is refused', () => {
    expect(system.open({ ...secret, audioKey: secret.audioKey.subarray(1) })).toBeUndefined()
    expect(system.open({ ...secret, audioKey: secret.audioKey.with(5, 0b11) })).toBeUndefined()
  })

  test('a body of the wrong size, or with padding that is not zero, is no uplink', () => {
    const body = cipher.encrypt(speech, 1, true)
    expect(suite.isUplink(body.subarray(1))).toBe(false)
    expect(suite.isUplink(body.with(-1, 0x80))).toBe(false)
  })

  test("node-seal draws each encryption's randomness from the platform", () => {
    const spy = vi.spyOn(crypto, 'getRandomValues').mockImplementation((array) => array.fill(7))
    const twice = [1, 2].map(() => cipher.encrypt(speech, 1, true))
    spy.mockRestore()
    expect(twice[0]).toEqual(twice[1])
    expect(cipher.encrypt(speech, 1, true)).not.toEqual(twice[0])
  })
})

test('seeds expand as in SEAL, also when words are rejected', async () => {
  // With our primes one frame in 10^8 has a rejected word. With this one, one word in 18 is rejected.
  const seal = await loadSeal()
  let q = (2n ** 64n * 100n) / 1699n
  for (q += 1n - (q % 65_536n); !new seal.Modulus(q).isPrime();) q += 65_536n
  const ring = { level: 128, n: 16_384, q, qBits: 60 }
  const bfv = new BfvContext(seal, ring, 65_537)
  const loader = new SeededCiphertextLoader(bfv)
  const ours = new KernelInstance(await compileKernel(), ring.n)
  const [seedAt, out] = [ours.allocate(64 + 8 * ring.n), ours.allocate(16 * ring.n)]

  await fc.assert(
    fc.property(fc.uint8Array({ minLength: 64, maxLength: 64 }), (seed) => {
      const [, c1] = bfv.readCipher(loader.load(seed, () => {}))
      ours.bytes(seedAt, 64).set(seed)
      ours.readSeeded(seedAt, ring, out)
      const fractions = new BigUint64Array(ours.bytes(out + 8 * ring.n, 8 * ring.n).slice().buffer)
      const words = fractions.map((fraction) => ((fraction * q + 2n ** 63n) >> 64n) % q)
      expect(Buffer.from(words.buffer).equals(c1.bytes)).toBe(true)
    }),
    { numRuns: 5 },
  )
})

test('bit fields of any width come back as written', async () => {
  const field = fc
    .integer({ min: 1, max: 32 })
    .chain((bits) => fc.tuple(fc.nat(2 ** bits - 1), fc.constant(bits)))
  await fc.assert(
    fc.property(fc.array(field), (fields) => {
      const bytes = new Uint8Array(Math.ceil(fields.reduce((total, [, bits]) => total + bits, 0) / 8))
      const writer = new BitWriter(bytes)
      for (const [value, bits] of fields) writer.write(value, bits)
      const reader = new BitReader(bytes)
      expect(fields.map(([, bits]) => [reader.read(bits), bits])).toEqual(fields)
    }),
  )
})

test.each(SECURITY_LEVELS)(
  'at %i bits, the parity corrects any three errors of up to 40, and not one of 41',
  async (level) => {
    const { t } = LEVELS[level]
    const word = fc.integer({ min: -(t - 1) / 2, max: (t - 1) / 2 })
    const error = fc.oneof(fc.constantFrom(-40, 40), fc.integer({ min: -40, max: 40 }))
    const decode = (words, errors) =>
      [
        ...correctErrors(
          addParity(Float64Array.from(words), 3, t).map((x, i) => centred(x + errors[i], t)),
          t,
        ),
      ].map((x) => x + 0)
    await fc.assert(
      fc.property(fc.tuple(word, word), fc.tuple(error, error, error), (words, errors) => {
        expect(decode(words, errors)).toEqual(words)
        expect(decode(words, errors.with(2, 41))).not.toEqual(words)
      }),
    )
  },
)

test('every plain modulus is a prime that is 1 mod 2n, with which SEAL throws nothing as it makes a context', async () => {
  const seal = await loadSeal()
  for (const { t, digitBase, small, large } of Object.values(LEVELS))
    for (const [modulus, { n }] of [
      [t, small],
      [SWITCH_MODULUS, small],
      [digitBase, large],
    ])
      expect([new seal.Modulus(BigInt(modulus)).isPrime(), modulus % (2 * n)]).toEqual([true, 1])
})

describe('the speaker hint', () => {
  const { t } = LEVELS[128]
  const hintFor = (ids) => ({
    sums: ids
      .map((id) => hintOf(id, true, t))
      .reduce((total, hint) => total.map((x, i) => centred(x + hint[i], t)), hintOf(1, false, t)),
    modulus: t,
  })

  test('names up to eight speakers, and counts more', async () => {
    const rosters = fc.uniqueArray(fc.integer({ min: 1, max: 0xffff }), { minLength: 12, maxLength: 300 })
    await fc.assert(
      fc.property(rosters, fc.nat(12), (roster, count) => {
        const speaking = roster.slice(0, count)
        expect(speakersIn(hintFor(speaking), roster)).toEqual({ count, members: count > 8 ? [] : speaking })
      }),
    )
  })

  test.each([
    ['a stranger', [1, 9]],
    ['one person twice', [2, 2]],
    ['more people than there are', Array(20).fill(1)],
  ])('is ignored when it names %s', (_, ids) => {
    expect(speakersIn(hintFor(ids), [1, 2, 3])).toEqual({ count: 0, members: [] })
  })
})
