import { DEFAULT_SETTINGS, SAMPLE_RATES, SECURITY_LEVELS } from '@sotto/protocol'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { BitWriter } from '../src/params/rlwe/bits.ts'
import { compactParametersOf } from '../src/params/compact/parameters.ts'
import { loadCryptosystems, speakersIn } from '../src/member/index.ts'
import { loadEvaluators } from '../src/mixer/index.ts'
import { loadReferenceEvaluators, loadSeal, NoiseMeter } from '../src/testing.ts'
import { suiteOf } from '../src/params/index.ts'
import { largestGap, noise, open, render, sum } from './signals.ts'

const cryptosystem = await loadCryptosystems()
const kernel = await loadEvaluators()
const reference = await loadReferenceEvaluators()

function masksFor(cipher, { muted, room, toAll }, { mutes, roomSlots }) {
  const rooms = roomSlots > 1
  return {
    live: mutes ? cipher.createMask(!muted) : undefined,
    in: rooms ? Array.from({ length: roomSlots }, (_, r) => cipher.createMask(r === room)) : undefined,
    all: rooms && toAll !== undefined ? cipher.createMask(toAll) : undefined,
  }
}

function load(evaluator, masks) {
  const one = (bytes) => bytes && evaluator.loadMask(bytes)
  return { live: one(masks.live), in: masks.in?.map(one), all: one(masks.all) }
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
          for (const evaluator of evaluators) {
            const loaded = masks.map((own) => load(evaluator, own))
            people.forEach(({ sends }, seat) => sends && evaluator.add(seat, bodies[seat], loaded[seat]))
            people.forEach((me, seat) => {
              const others = audible.filter(
                (other) => other !== me && (other.room === me.room || other.toAll),
              )
              const heard = cipher.decrypt(render(evaluator, suite, seat, loaded[seat]))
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

  test('the kernel’s external product is node-seal’s, for any mask and any frame', async () => {
    const evaluators = [kernel(settings), reference(settings)]
    await fc.assert(
      fc.property(fc.nat(), fc.nat(), (maskSeed, frameSeed) => {
        const mask = seededBytes(suite.maskBytes, maskSeed)
        expect(suite.isMask(mask)).toBe(true)
        const [ours, theirs] = evaluators.map((evaluator) => {
          evaluator.clear()
          evaluator.add(0, seededBytes(suite.upBytes, frameSeed), { live: evaluator.loadMask(mask) })
          return render(evaluator, suite, 1)
        })
        expect(largestGap(settings, ours, theirs)).toBeLessThanOrEqual(1)
      }),
      { numRuns: 10 },
    )
  })

  test('garbage from a muted sender, or from another room, leaves the sum and the speakers exact', () => {
    const cipher = open(cryptosystem(settings))
    const evaluator = kernel(settings)
    const people = [{ room: 1 }, { room: 1 }, { room: 1, muted: true }, { room: 2 }, { room: 2 }]
    const masks = people.map((one) => load(evaluator, masksFor(cipher, one, { mutes: true, roomSlots: 3 })))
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
    const masks = load(evaluator, masksFor(cipher, { room: 0 }, { mutes: false, roomSlots: 3 }))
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
    // A mask's error meets other digits in every frame, so senders can share masks and still add up independently.
    const sets = Array.from({ length: 10 }, () => load(evaluator, masksFor(cipher, { room: 1 }, circuit)))
    const masks = Array.from({ length: 200 }, (_, seat) => sets[seat % sets.length])
    // Twenty ticks put the estimate's own error near 1%.
    for (let tick = 0; tick < 20; tick++) {
      const frames = masks.map((_, seat) => noise(suite, seat, seat < 8 ? 32_767 : 100))
      frames.forEach((frame, seat) => evaluator.add(seat, cipher.encrypt(frame, 0, false), masks[seat]))
      const body = render(evaluator, suite, tick, masks[tick])
      expect(cipher.decrypt(body)?.samples).toEqual(sum(suite, frames.toSpliced(tick, 1)))
      meter.measure(body)
      evaluator.clear()
    }
    expect(Math.abs(meter.variance / meter.predicted(200, circuit) - 1)).toBeLessThan(0.1)
  })

  test('a mask is refused unless it has the right size and every coefficient is below q', () => {
    const { q, qBits, n } = compactParametersOf(settings)
    const endingIn = (value) => {
      const mask = new Uint8Array(suite.maskBytes)
      const writer = new BitWriter(mask.subarray((-n * qBits) / 8))
      for (let i = 0; i < n; i++) {
        writer.write(i < n - 1 ? 0 : Number(value & 0xffff_ffffn), 32)
        writer.write(i < n - 1 ? 0 : Number(value >> 32n), qBits - 32)
      }
      return mask
    }
    expect(suite.isMask(endingIn(q - 1n))).toBe(true)
    expect(suite.isMask(endingIn(q))).toBe(false)
    expect(suite.isMask(endingIn(0n).subarray(1))).toBe(false)
  })
})

test.each([
  [{ mutes: false, roomSlots: 1 }, 13_000],
  [{ mutes: true, roomSlots: 1 }, 3700],
  [{ mutes: true, roomSlots: 17 }, 2100],
])('at the defaults, %o carries a little over %i people', (circuit, people) => {
  const capacity = suiteOf(DEFAULT_SETTINGS).capacity(circuit)
  expect(capacity).toBeGreaterThan(people)
  expect(capacity).toBeLessThan(1.06 * people)
})
