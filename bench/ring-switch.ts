// Searches for the smallest downlink frame that the compact suite could have at the same security, with every
// word still exact. A word is one plaintext coefficient. Meetings use none of these designs.
import { suiteOf } from '@sotto/he-wasm'
import { loadOfflineBackend } from '@sotto/he-wasm/offline'
import { KeyedBfvContext, loadSeal, PLAIN_MODULUS, SEED_BYTES, UP_BITS } from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { FrameGenerator, LARGE_RING, type Uplink } from './ring-switch/frame-generator.ts'
import { KeySwitch, SMALL_RING } from './ring-switch/key-switch.ts'
import { type Mix, MixDecryptor, type Verdict, WIDEST } from './ring-switch/mix-decryptor.ts'
import { type Bits, bytesOf, pack, plus, unpack, zeros } from './ring-switch/pair.ts'
import { PARITY, UNCODED } from './ring-switch/parity.ts'
import { timeOnCpu } from './support/resources.ts'
import { median, round, threeDigits } from './support/statistics.ts'

const TICKS = 8
const LISTENERS = 16
/** The noise margin that meetings keep, in standard deviations: one wrong word in 4 × 10^11. */
const MARGIN = 7

const SHIPPED: Uplink = {
  plainModulus: PLAIN_MODULUS,
  words: LARGE_RING.used,
  code: UNCODED,
  spacing: 1,
  upBits: UP_BITS,
}
/** With their parity, 682 words fill the small ring. That is a default frame less two samples of its overlap. */
const CODED: Uplink = { ...SHIPPED, words: 682, code: PARITY, upBits: 23 }
const EVERY_SIZE = [16, 128, 1024, 2048]

/** A spacing of 2 means that the mix is switched to the small ring. */
const DESIGNS: Record<string, [Uplink, people: number[]]> = {
  rounding: [SHIPPED, EVERY_SIZE],
  sumsOf16Bits: [{ ...SHIPPED, plainModulus: 65_521, upBits: 25 }, [128]],
  parity: [CODED, [128]],
  smallRing: [{ ...SHIPPED, spacing: 2 }, [128]],
  smallRingAndSumsOf13Bits: [{ ...SHIPPED, spacing: 2, plainModulus: 8191, upBits: 22 }, [128]],
  smallRingAndParity: [{ ...CODED, spacing: 2 }, EVERY_SIZE],
}

const seal = await loadSeal()
const key = new KeyedBfvContext(seal, LARGE_RING, PLAIN_MODULUS).keyCoefficients()
const keySwitch = new KeySwitch(seal, key)

export async function run(): Promise<object> {
  const designs = Object.entries(DESIGNS).map(([name, [uplink, people]]) => {
    console.error(`Trying ${name}`)
    return [name, tryDesign(uplink, people)] as const
  })
  return {
    today: { upBytes: LARGE_RING.upBytes, downBytes: LARGE_RING.downBytes },
    ...Object.fromEntries(designs),
    seedsWithoutMasks: Object.fromEntries(
      [16, 46, 128].map((people) => [`${people} people`, trySeeds(people)]),
    ),
    switchingKeyBytes: keySwitch.keyBytes,
    switchInNodeSealMs: switchMs(),
    maskInKernelMs: await maskMs(),
  }
}

/** Grows one meeting, and finds its smallest exact downlink at each size. Every tenth person is muted. */
function tryDesign(uplink: Uplink, sizes: number[]): object {
  const { plainModulus, code, spacing, upBits } = uplink
  const generator = new FrameGenerator(seal, key, uplink)
  const used = code.encode(generator.silence().words).length
  const [ring, ringKey] = spacing === 2 ? [SMALL_RING, keySwitch.smallKey] : [LARGE_RING, key]
  const decryptor = new MixDecryptor(seal, ring, ringKey, plainModulus, code, used)
  const figures: Record<string, unknown> = { upBytes: SEED_BYTES + Math.ceil((used * upBits) / 8) }

  let sums = Array.from({ length: TICKS }, () => generator.silence())
  const listenersFrames: Mix[][] = []
  for (let people = 1; people <= Math.max(...sizes); people++) {
    const frames = generator.maskedFrames(TICKS, people % 10 !== 0)
    sums = sums.map((sum, tick) => generator.add(sum, frames[tick]!))
    if (people <= LISTENERS) listenersFrames.push(frames)
    if (!sizes.includes(people)) continue
    const mixes = listenersFrames
      .flatMap((own) => sums.map((sum, tick) => generator.add(sum, own[tick]!, -1)))
      .map((mix) => (spacing === 2 ? { ...mix, pair: keySwitch.apply(mix.pair) } : mix))
    figures[`${people} people`] = smallestExact(mixes, decryptor, used, ring.n, ring.qBits)
  }
  generator.close()
  decryptor.close()
  return figures
}

/** Tries the bit widths for c0 and c1, from the smallest frame up. If none is exact, it reports the widest. */
function smallestExact(
  mixes: Mix[],
  decryptor: MixDecryptor,
  used: number,
  n: number,
  qBits: number,
): object {
  const upTo = (most: number): number[] => Array.from({ length: Math.min(most, qBits) }, (_, i) => i + 1)
  const widths = upTo(WIDEST.c1)
    .flatMap((c1) => upTo(WIDEST.c0).map((c0) => ({ c0, c1 })))
    .sort((x, y) => bytesOf(used, n, x) - bytesOf(used, n, y))
  const check = (some: Mix[], bits: Bits): Verdict =>
    decryptor.check(some.map((mix) => ({ ...mix, pair: unpack(pack(mix.pair, used, bits), used, n, bits) })))
  const isExact = ({ wrongWords, marginInSigmas }: Verdict): boolean =>
    wrongWords === 0 && marginInSigmas >= MARGIN
  // One frame is enough to rule out most widths.
  const isPromising = (bits: Bits): boolean => check(mixes.slice(0, 1), bits).marginInSigmas > MARGIN - 1

  const bits = widths.find((one) => isPromising(one) && isExact(check(mixes, one))) ?? widths.at(-1)!
  const verdict = check(mixes, bits)
  return {
    exact: isExact(verdict),
    downBytes: pack(mixes[0]!.pair, used, bits).length,
    c0Bits: bits.c0,
    c1Bits: bits.c1,
    ...verdict,
    marginInSigmas: round(verdict.marginInSigmas, 1),
  }
}

/** Without masks, c1 is the sum of the other senders' expanded seeds, so a listener could get those seeds. */
function trySeeds(people: number): object {
  const { used, n, downC0Bytes } = LARGE_RING
  const generator = new FrameGenerator(seal, key, SHIPPED)
  const decryptor = new MixDecryptor(seal, LARGE_RING, key, PLAIN_MODULUS, UNCODED, used)
  const mixes = Array.from({ length: TICKS }, () => {
    const frames = Array.from({ length: people - 1 }, () => generator.frame())
    const { pair, words } = frames.reduce((sum: Mix, frame) => generator.add(sum, frame), generator.silence())
    const c1 = frames.reduce(
      (sum, { seed }) => plus(sum, { ...sum, c1: generator.gadget.expand(seed) }),
      zeros(n),
    ).c1
    return { words, pair: { c0: pair.c0, c1 } }
  })
  const { wrongWords, words } = decryptor.check(mixes)
  generator.close()
  decryptor.close()
  return { downBytes: downC0Bytes + (people - 1) * SEED_BYTES, words, wrongWords }
}

const medianMs = (work: () => unknown): number =>
  median(Array.from({ length: 200 }, () => timeOnCpu(work)[1]))

function switchMs(): number {
  const generator = new FrameGenerator(seal, key, { ...CODED, spacing: 2 })
  const { pair } = generator.frame()
  generator.close()
  return threeDigits(medianMs(() => keySwitch.apply(pair)))
}

/** The kernel's time for one mask. A key switch needs about the same NTTs, and 1.5 times the products. */
async function maskMs(): Promise<number> {
  const { frameSamples, overlapSamples } = suiteOf(DEFAULT_SETTINGS)
  const { cryptosystem, evaluator } = await loadOfflineBackend(DEFAULT_SETTINGS)
  const cipher = cryptosystem.open(cryptosystem.createSecret())!
  const body = cipher.encrypt(new Int16Array(frameSamples + overlapSamples), 0, false)
  const live = evaluator.loadMask(cipher.createMask(true))
  const addMs = (masks: object): number =>
    medianMs(() => {
      evaluator.add(0, body, masks)
      evaluator.clear()
    })
  // The first round warms the kernel up.
  addMs({ live })
  return threeDigits(addMs({ live }) - addMs({}))
}
