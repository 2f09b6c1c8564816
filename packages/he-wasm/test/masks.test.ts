import { DEFAULT_SETTINGS, SAMPLE_RATES, SECURITY_LEVELS } from '@sotto/protocol'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { BitWriter } from '../src/params/rlwe/bits.ts'
import { compactParametersOf, split, SWITCH_MODULUS } from '../src/params/compact/parameters.ts'
import { loadCryptosystems, speakersIn } from '../src/member/index.ts'
import { loadEvaluators } from '../src/mixer/index.ts'
import { loadReferenceEvaluators, loadSeal, NoiseMeter } from '../src/testing.ts'
import { GadgetProduct, toTorus } from '../src/offline/reference/gadget-product.ts'
import { SEED_BYTES } from '../src/params/rlwe/parameters.ts'
import { SUMS_HEADER_BYTES } from '../src/params/sums.ts'
import { suiteOf } from '../src/params/index.ts'
import { largestGap, noise, open, render, sum, voiceOf } from './signals.ts'

const cryptosystem = await loadCryptosystems()
const kernel = await loadEvaluators()
const reference = await loadReferenceEvaluators()

function masksFor(cipher, { muted, room, toAll }, { mutes, roomSlots }) {
  const rooms = roomSlots > 1
  return {
    live: mutes ? cipher.createMask('live', !muted) : undefined,
    in: rooms
      ? Array.from({ length: roomSlots }, (_, r) => cipher.createMask('rooms', r === room))
      : undefined,
    all: rooms && toAll !== undefined ? cipher.createMask('all', toAll) : undefined,
  }
}

function load(evaluator, masks, keys) {
  const one = (bytes) => bytes && evaluator.loadMask(bytes)
  return { keys, live: one(masks.live), in: masks.in?.map(one), all: one(masks.all) }
}

const free = (masks) => [masks.live, ...(masks.in ?? []), masks.all].forEach((mask) => mask?.free())

const seededBytes = (length, seed) =>
  Uint8Array.from(noise({ frameSamples: length, overlapSamples: 0 }, seed, 30_000))

describe.each(SECURITY_LEVELS)('at %i bits', (level) => {
  const person = fc.record({
    seed: fc.nat(),
    muted: fc.boolean(),
    room: fc.nat(),
    toAll: fc.constantFrom(undefined, undefined, false, true),
    sends: fc.constantFrom(true, true, true, false),
  })

  test.each(SAMPLE_RATES)(
    'everyone hears exactly whom they should, from the kernel as from node-seal, at %i Hz',
    async (sampleRate) => {
      const settings = { ...DEFAULT_SETTINGS, level, sampleRate }
      const suite = suiteOf(settings)
      const cipher = open(cryptosystem(settings))
      const evaluators = [kernel(settings), reference(settings)]
      const wireKeys = cipher.createKeys()
      const keys = evaluators.map((evaluator) => evaluator.loadKeys(wireKeys))
      const circuits = fc.record({ mutes: fc.boolean(), roomSlots: fc.constantFrom(1, 3, 5) })
      await fc.assert(
        fc.property(circuits, fc.array(person, { minLength: 1, maxLength: 5 }), (circuit, drawn) => {
          const people = drawn.map((one) => ({
            ...one,
            room: one.room % circuit.roomSlots,
            frame: noise(suite, one.seed, 32_767),
          }))
          const masks = people.map((one) => masksFor(cipher, one, circuit))
          const bodies = people.map(({ frame }) => cipher.encrypt(frame, 0, false))
          const audible = people.filter(({ sends, muted }) => sends && !(muted && circuit.mutes))
          for (const [i, evaluator] of evaluators.entries()) {
            const loaded = masks.map((own) => load(evaluator, own, keys[i]))
            people.forEach(({ sends }, seat) => sends && evaluator.add(seat, bodies[seat], loaded[seat]))
            people.forEach((me, seat) => {
              const others = audible.filter(
                (other) => other !== me && (other.room === me.room || other.toAll),
              )
              const heard = cipher.decrypt(
                render(evaluator, suite, seat, loaded[seat]),
                voiceOf(audible.includes(me) && me.frame),
              )
              expect(heard?.samples).toEqual(
                sum(
                  suite,
                  others.map(({ frame }) => frame),
                ),
              )
            })
            evaluator.clear()
            loaded.forEach(free)
          }
        }),
        { numRuns: 8 },
      )
    },
  )

  const settings = { ...DEFAULT_SETTINGS, level }
  const suite = suiteOf(settings)

  test('the kernel’s external product and switch are node-seal’s, for any mask, any keys and any frame', async () => {
    const evaluators = [kernel(settings), reference(settings)]
    const [ours, theirs] = evaluators
    const inRange = (length, seed) => seededBytes(length, seed).map((byte) => byte & 0x55)
    await fc.assert(
      fc.property(fc.nat(), fc.nat(), fc.nat(), (maskSeed, keysSeed, frameSeed) => {
        const [mask, wireKeys] = [
          seededBytes(suite.maskBytes('live'), maskSeed),
          inRange(suite.keys.bytes, keysSeed),
        ]
        expect([suite.isMask('live', mask), suite.keys.accepts(wireKeys)]).toEqual([true, true])
        const body = seededBytes(suite.upSizes[frameSeed % 2], frameSeed)
        const partsOf = (sums) =>
          split(sums.subarray(SUMS_HEADER_BYTES), 3).map((part) => new Int32Array(part.slice().buffer))
        for (const evaluator of evaluators) evaluator.clear()
        ours.add(0, body)
        const frame = partsOf(ours.sums(1)).slice(0, 2)
        ours.clear()
        const keys = evaluators.map((evaluator) => {
          evaluator.add(0, body, { live: evaluator.loadMask(mask) })
          return evaluator.loadKeys(wireKeys)
        })
        // A digit that is off by one changes a whole product, so each step is compared on the same input.
        const product = partsOf(ours.sums(1))
        const expected = theirs.externalProduct(theirs.loadMask(mask), frame)
        const gaps = expected.flatMap((part, p) => Array.from(part, (x, i) => x - product[p][i]))
        expect(gaps.filter((gap) => Math.abs(gap) > 64)).toEqual([])
        theirs.commonSums().forEach((part, p) => part.set(product[p]))
        const bodies = evaluators.map((evaluator, i) => render(evaluator, suite, 1, { keys: keys[i] }))
        expect(largestGap(settings, ...bodies)).toBeLessThanOrEqual(1)
      }),
      { numRuns: 5 },
    )
  })

  test('garbage from a muted sender, or from another room, leaves the sum and the speakers exact', () => {
    const cipher = open(cryptosystem(settings))
    const evaluator = kernel(settings)
    const people = [{ room: 1 }, { room: 1 }, { room: 1, muted: true }, { room: 2 }, { room: 2 }]
    const keys = evaluator.loadKeys(cipher.createKeys())
    const masks = people.map((one) =>
      load(evaluator, masksFor(cipher, one, { mutes: true, roomSlots: 3 }), keys),
    )
    const speech = noise(suite, 1, 32_767)
    evaluator.add(1, cipher.encrypt(speech, 7, true), masks[1])
    for (const seat of [2, 3]) evaluator.add(seat, seededBytes(suite.upBytes, seat), masks[seat])

    for (const seat of [0, 2]) {
      const heard = cipher.decrypt(render(evaluator, suite, seat, masks[seat]))
      expect(heard?.samples).toEqual(Int32Array.from(speech))
      expect(speakersIn(heard.hint, [6, 7, 8]).members).toEqual([7])
    }
    expect(cipher.decrypt(render(evaluator, suite, 4, masks[4]))).toBeUndefined()
  })

  test('a tick that nobody heard leaves nothing behind', () => {
    const cipher = open(cryptosystem(settings))
    const evaluator = kernel(settings)
    const masks = load(
      evaluator,
      masksFor(cipher, { room: 0 }, { mutes: false, roomSlots: 3 }),
      evaluator.loadKeys(cipher.createKeys()),
    )
    evaluator.add(0, cipher.encrypt(noise(suite, 1, 100), 0, false), masks)
    evaluator.clear()
    expect(cipher.decrypt(render(evaluator, suite, 1, masks))?.samples).toEqual(sum(suite, []))
  })

  test('the noise of 200 senders with mutes and rooms is within 10% of the formula', async () => {
    const circuit = { mutes: true, roomSlots: 3 }
    const secret = cryptosystem(settings).createSecret()
    const cipher = cryptosystem(settings).open(secret)
    const meter = new NoiseMeter(await loadSeal(), settings, secret)
    const evaluator = kernel(settings)
    const keys = evaluator.loadKeys(cipher.createKeys())
    // A mask's error meets other digits in every frame, so senders can share masks and still add up independently.
    const sets = Array.from({ length: 10 }, () =>
      load(evaluator, masksFor(cipher, { room: 1 }, circuit), keys),
    )
    const masks = Array.from({ length: 200 }, (_, seat) => sets[seat % sets.length])
    // Twenty ticks put the estimate's own error near 1%.
    for (let tick = 0; tick < 20; tick++) {
      const frames = masks.map((_, seat) => noise(suite, seat, seat < 7 ? 32_767 : 100))
      frames.forEach((frame, seat) =>
        evaluator.add(seat, cipher.encrypt(frame, 0, false, undefined, 200), masks[seat]),
      )
      const body = render(evaluator, suite, tick, masks[tick])
      expect(cipher.decrypt(body, voiceOf(frames[tick]))?.samples).toEqual(
        sum(suite, frames.toSpliced(tick, 1)),
      )
      meter.measure(body)
      evaluator.clear()
    }
    expect(Math.abs(meter.variance / meter.predicted(200, circuit) - 1)).toBeLessThan(0.1)
  })

  test('a mask is refused unless it has the right size and every coefficient is below q', () => {
    const {
      large: { q, qBits },
      small: { n },
    } = compactParametersOf(settings)
    const endingIn = (value) => {
      const mask = new Uint8Array(suite.maskBytes('live'))
      const writer = new BitWriter(mask.subarray((-n * qBits) / 8))
      for (let i = 0; i < n; i++) {
        writer.write(i < n - 1 ? 0 : Number(value & 0xffff_ffffn), 32)
        writer.write(i < n - 1 ? 0 : Number(value >> 32n), qBits - 32)
      }
      return mask
    }
    expect(suite.isMask('live', endingIn(q - 1n))).toBe(true)
    expect(suite.isMask('live', endingIn(q))).toBe(false)
    expect(suite.isMask('live', endingIn(0n).subarray(1))).toBe(false)
    expect(suite.isMask('rooms', endingIn(0n))).toBe(false)
  })

  test('keys are refused unless they have the right size and every coefficient is below q', () => {
    const keys = open(cryptosystem(settings)).createKeys()
    const altered = [keys.subarray(1), keys.slice().fill(255, -4), keys.slice().fill(255, 64, 72)]
    expect([keys, ...altered].map((bytes) => suite.keys.accepts(bytes))).toEqual([true, false, false, false])
  })
})

test('a mix of more senders comes down with more bits, on one evaluator as on two', () => {
  const settings = DEFAULT_SETTINGS
  const suite = suiteOf(settings)
  const cipher = open(cryptosystem(settings))
  const [evaluator, other] = [kernel(settings), kernel(settings)]
  const [wireKeys, wireMask] = [cipher.createKeys(), cipher.createMask('live', true)]
  const [masks, otherMasks] = [evaluator, other].map((one) =>
    load(one, { live: wireMask }, one.loadKeys(wireKeys)),
  )
  const quiet = noise(suite, 1, 100)
  const senders = 300
  for (let seat = 0; seat < senders; seat++) other.add(seat, cipher.encrypt(quiet, 0, false), otherMasks)
  for (let seat = 0; seat < senders; seat++) evaluator.add(seat, cipher.encrypt(quiet, 0, false), masks)
  const alone = render(evaluator, suite, 0, masks)
  evaluator.addSums(other.sums(1))
  const both = render(evaluator, suite, 0, masks)
  expect(both.length).toBeGreaterThan(alone.length)
  expect(cipher.decrypt(both)?.samples).toEqual(Int32Array.from(quiet, (sample) => 2 * senders * sample))
})

test('the kernel expands seeds with no bias, which would grow in step with the senders', async () => {
  const { small } = compactParametersOf(DEFAULT_SETTINGS)
  const suite = suiteOf(DEFAULT_SETTINGS)
  const [cipher, evaluator] = [open(cryptosystem(DEFAULT_SETTINGS)), kernel(DEFAULT_SETTINGS)]
  const { loader, bfv } = new GadgetProduct(await loadSeal(), small, SWITCH_MODULUS, 1)
  const frame = cipher.encrypt(noise(suite, 1, 100), 0, false)
  const expanded = loader.load(frame.subarray(0, SEED_BYTES), (part) => part.bytes.fill(0))
  const exact = toTorus(bfv.readCipher(expanded)[1], small)
  evaluator.add(0, frame)
  const c1 = new Int32Array(evaluator.sums(1).buffer, SUMS_HEADER_BYTES + 4 * small.n, small.n)
  // Its errors have a standard deviation of 0.7, so that of their mean is 0.022.
  expect(Math.abs(c1.reduce((total, word, i) => total + ((word - exact[i]) | 0), 0) / small.n)).toBeLessThan(
    0.13,
  )
})

test.each([
  [{ mutes: false, roomSlots: 1 }, 21_000],
  [{ mutes: true, roomSlots: 1 }, 2200],
  [{ mutes: true, roomSlots: 17 }, 880],
])('at the defaults, %o carries a little over %i people', (circuit, people) => {
  const capacity = suiteOf(DEFAULT_SETTINGS).capacity(circuit)
  expect(capacity).toBeGreaterThan(people)
  expect(capacity).toBeLessThan(1.06 * people)
})
