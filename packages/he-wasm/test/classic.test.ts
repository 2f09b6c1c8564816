import { batchTimesFor, CLASSIC_SUITES, DEFAULT_SETTINGS, traitsOf, viewOf, withSuite } from '@sotto/protocol'
import { describe, expect, test, vi } from 'vitest'
import { classicCryptosystem } from '../src/member/classic/cipher.ts'
import { speakersIn } from '../src/member/index.ts'
import { ClassicEvaluator } from '../src/mixer/classic/evaluator.ts'
import { createSealSupply } from '../src/mixer/seal-supply.ts'
import { classicContextOf } from '../src/params/classic/context.ts'
import { classicParametersOf } from '../src/params/classic/parameters.ts'
import { loadSeal } from '../src/params/rlwe/seal.ts'
import { suiteOf } from '../src/params/suite-of.ts'
import { noise, open, render, sum } from './signals.ts'

// Both sides share one instance here, because its contexts are slow to make.
const seal = await loadSeal()
const MEMBERS = [3, 700, 41_000, 65_535]

/** The paper's kilobytes a frame. */
const PUBLISHED = [33, 131, 524, 66, 262, 1049, 66, 262, 393, 131, 524, 786]

/** At the longest batch and the highest rate, which fill the most slots. */
function rig(name) {
  const settings = withSuite({ ...DEFAULT_SETTINGS, sampleRate: 48_000, batchMs: 150 }, name)
  const suite = suiteOf(settings)
  const system = classicCryptosystem(classicContextOf(seal, name), settings)
  const secret = system.createSecret()
  const [cipher, listener] = [system.open(secret), system.open(secret)]
  const evaluator = new ClassicEvaluator(() => classicContextOf(seal, name))
  const voices = MEMBERS.map((member) => noise(suite, member, 32_767))
  const bodies = voices.map((voice, seat) => cipher.encrypt(voice, MEMBERS[seat], true))
  const keys = suite.keys && evaluator.loadKeys(cipher.createKeys())
  const bits = suite.keys && [false, true].map((bit) => evaluator.loadMask(cipher.createMask('live', bit)))
  const mask = (bit) => bits[Number(bit)]

  /** Runs a tick in which each seat with masks sends. Gives whom each listener's hint names, if the sound is theirs. */
  function tick(masks, listeners) {
    masks.forEach((own, seat) => evaluator.add(seat, bodies[seat], { ...own, keys }))
    const hearing = listeners.map((seat) => {
      const { samples, hint } = listener.decrypt(render(evaluator, suite, seat, { ...masks[seat], keys }))
      const seats = speakersIn(hint, MEMBERS).members.map((member) => MEMBERS.indexOf(member))
      const exact = sum(
        suite,
        seats.map((other) => voices[other]),
      )
      const error = Math.sqrt(exact.reduce((all, x, i) => all + (x - samples[i]) ** 2, 0) / exact.length)
      return [seat, error <= (traitsOf(name).scheme === 'bfv' ? 0 : 1) ? seats : `an error of ${error}`]
    })
    evaluator.clear()
    return Object.fromEntries(hearing)
  }

  function close() {
    for (const loaded of [keys, ...(bits ?? [])]) loaded?.free()
    for (const part of [cipher, listener, evaluator]) part.close()
  }
  return { suite, system, secret, cipher, evaluator, bodies, keys, mask, tick, close }
}

const RIGS = Object.fromEntries(CLASSIC_SUITES.map((name) => [name, rig(name)]))
const having = (...features) => CLASSIC_SUITES.filter((name) => features.includes(traitsOf(name).feature))

describe.each(CLASSIC_SUITES)('%s', (name) => {
  const { feature } = traitsOf(name)
  const { suite, cipher, evaluator, bodies, tick } = RIGS[name]

  test('mixes everyone but the listener, in frames of the published size', () => {
    expect(Math.round(bodies[0].length / 1000)).toBe(PUBLISHED[CLASSIC_SUITES.indexOf(name)])
    expect(suite.isUplink(bodies[0])).toBe(true)
    expect(tick([{}, {}, {}], [0, 3])).toEqual({ 0: [1, 2], 3: [0, 1, 2] })
    expect(tick([{}], [0])).toEqual({ 0: [] })
    expect(tick([], [0])).toEqual({ 0: [] })
    expect(suite.capacity({ mutes: true, roomSlots: 1 }) > 0).toBe(feature !== 'basic')
    expect(suite.capacity({ mutes: true, roomSlots: 3 }) > 0).toBe(feature === 'brp')
  })

  test('takes no bytes of another length, and no coefficient as large as its prime', () => {
    const { primes, keyPrimes } = classicParametersOf(name)
    const checks = [
      [(bytes) => suite.isUplink(bytes), suite.upBytes, primes],
      ...(suite.keys
        ? [
            [(bytes) => suite.isMask('live', bytes), suite.maskBytes('live'), primes],
            [(bytes) => suite.keys.accepts(bytes), suite.keys.bytes, keyPrimes],
          ]
        : []),
    ]
    for (const [accepts, length, moduli] of checks) {
      const bytes = new Uint8Array(length + 1)
      const withLast = (value) => (viewOf(bytes).setBigUint64(length - 7, value, true), bytes.subarray(1))
      expect([bytes, bytes.subarray(2), new Uint8Array()].map(accepts)).toEqual([false, false, false])
      expect([moduli.at(-1) - 1n, moduli.at(-1), 2n ** 63n].map((value) => accepts(withLast(value)))).toEqual(
        [true, false, false],
      )
    }
    expect(suite.isMask('live', bodies[0])).toBe(feature !== 'basic')
  })

  test('plays nothing that is out of range, altered, or under another key', () => {
    evaluator.add(0, bodies[0])
    const body = render(evaluator, suite, 1)
    evaluator.clear()
    expect(cipher.decrypt(body)).toBeDefined()
    expect(cipher.decrypt(body.subarray(8))).toBeUndefined()
    expect(cipher.decrypt(new Uint8Array(body.length).fill(0xff))).toBeUndefined()
    expect(cipher.decrypt(body.slice().copyWithin(0, 8, 800))).toBeUndefined()
    const stranger = open(
      classicCryptosystem(classicContextOf(seal, name), withSuite(DEFAULT_SETTINGS, name)),
    )
    expect(stranger.decrypt(body)).toBeUndefined()
  })
})

test.each(having('ssm', 'brp'))('%s mutes, and gives whoever is muted no echo', (name) => {
  const { mask, tick } = RIGS[name]
  expect(tick([{ live: mask(true) }, { live: mask(false) }], [0, 1])).toEqual({ 0: [], 1: [0] })
})

test.each(having('brp'))('%s keeps rooms apart, unless someone speaks to all', (name) => {
  const { mask, tick } = RIGS[name]
  const inRoom = (room, more) => ({ live: mask(true), in: [mask(room === 0), mask(room === 1)], ...more })
  const seats = [
    inRoom(0),
    inRoom(1, { all: mask(false) }),
    inRoom(0, { live: mask(false) }),
    inRoom(1, { all: mask(true) }),
  ]
  expect(tick(seats, [0, 2, 3])).toEqual({ 0: [3], 2: [0, 3], 3: [1] })
})

test.each(['bfv-128-ssm', 'ckks-128-ssm'])('in %s, garbage from someone muted still jams', (name) => {
  const { suite, cipher, evaluator, bodies, keys, mask } = RIGS[name]
  evaluator.add(0, bodies[0].slice().copyWithin(0, 8, 800), { live: mask(false), keys })
  expect(cipher.decrypt(render(evaluator, suite, 1))).toBeUndefined()
  evaluator.clear()
})

test('a key of the wrong length or with a bad coefficient is refused', () => {
  const { system, secret } = RIGS['bfv-128-basic']
  expect(system.open({ ...secret, audioKey: secret.audioKey.subarray(1) })).toBeUndefined()
  expect(system.open({ ...secret, audioKey: secret.audioKey.with(9, 0xff) })).toBeUndefined()
})

test('silence is not encrypted as a plaintext of zeros, which SEAL would be quicker with', () => {
  const { suite, cipher } = RIGS['bfv-128-basic']
  const { encryptSymmetric } = seal.Encryptor.prototype
  let nonzero
  const spy = vi
    .spyOn(seal.Encryptor.prototype, 'encryptSymmetric')
    .mockImplementation(function (plain, out) {
      nonzero = plain.nonzeroCoeffCount()
      encryptSymmetric.call(this, plain, out)
    })
  cipher.encrypt(new Int16Array(suite.frameSamples + suite.overlapSamples), 1, false)
  spy.mockRestore()
  expect(nonzero).toBeGreaterThan(1000)
})

test('every ciphertext that a meeting with rooms makes is freed', () => {
  const made = []
  const { Ciphertext } = seal
  const { copy } = Ciphertext.prototype
  seal.Ciphertext = new Proxy(Ciphertext, {
    construct: (_, given) => made[made.push(new Ciphertext(...given)) - 1],
  })
  const spy = vi.spyOn(Ciphertext.prototype, 'copy').mockImplementation(function () {
    return made[made.push(copy.call(this)) - 1]
  })
  const { mask, tick, close } = rig('ckks-128-brp')
  const masks = { live: mask(true), in: [mask(true), mask(false)] }
  expect(tick([masks, { ...masks, all: mask(true) }], [0])).toEqual({ 0: [1] })
  expect(tick([masks, { ...masks, all: mask(false) }], [0])).toEqual({ 0: [1] })
  expect(tick([{ live: mask(true) }], [1])).toEqual({ 1: [0] })
  close()
  seal.Ciphertext = Ciphertext
  spy.mockRestore()
  expect(made.length).toBeGreaterThan(20)
  expect(made.filter((cipher) => !cipher.isDeleted())).toHaveLength(0)
})

test('the primes are those that SEAL picks', () => {
  for (const { scheme, level, ringSize, keyPrimes, plainModulus } of CLASSIC_SUITES.map(
    classicParametersOf,
  )) {
    const bits = keyPrimes.map((_, i) => (i === 0 || i === keyPrimes.length - 1 ? 60 : 30))
    const picked =
      scheme === 'bfv'
        ? seal.CoeffModulus.BFVDefault(ringSize, seal.SecLevelType[`tc${level}`])
        : seal.CoeffModulus.Create(ringSize, Int32Array.from(bits))
    expect(keyPrimes).toEqual(Array.from({ length: picked.size() }, (_, i) => picked.get(i).value()))
    expect(BigInt(plainModulus)).toBe(seal.PlainModulus.Batching(ringSize, 20).value())
  }
})

test('a batch is offered only if its samples fit the slots', () => {
  expect(batchTimesFor({ suite: 'bfv-128-basic', sampleRate: 48_000 }).at(-1)).toBe(40)
  expect(batchTimesFor({ suite: 'bfv-128-basic', sampleRate: 16_000 }).at(-1)).toBe(120)
  expect(batchTimesFor({ suite: 'ckks-256-brp', sampleRate: 48_000 }).at(-1)).toBe(150)
})

test('mixers get an instance of node-seal each, once the next has loaded', async () => {
  const take = await createSealSupply()
  const first = take()
  expect(take()).toBe(first)
  await expect.poll(() => take() !== first, { timeout: 60_000 }).toBe(true)
})
