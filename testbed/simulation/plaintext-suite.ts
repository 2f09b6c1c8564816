// A suite that encrypts nothing and costs almost nothing. Its frames and masks have the real sizes, and start
// with their key's id. As with a real suite, a mix of two keys fails its check.
import { suiteOf } from '@sotto/he-wasm'
import type { Cipher, Cryptosystem } from '@sotto/he-wasm/member'
import type { Evaluator, Mask, SeatMasks } from '@sotto/he-wasm/mixer'
import { type Settings, viewOf } from '@sotto/protocol'
import type { Cryptography } from './simulation.ts'

const KEY_BYTES = 4
/** An empty sum is silence under every key. */
const ANY_KEY = 0
const MIXED_KEYS = -1
const NOBODY_SPEAKS = new Float64Array(1)

let keysMade = 0

export const PLAINTEXT_SUITE: Cryptography = {
  cryptosystems: plaintextCryptosystem,
  createEvaluator: (settings) => new PlaintextEvaluator(settings),
}

export const keyIdOf = (bytes: Uint8Array): number => viewOf(bytes).getInt32(0)

function write(out: Uint8Array, key: number, content: ArrayBufferView): Uint8Array {
  viewOf(out).setInt32(0, key)
  out.set(new Uint8Array(content.buffer, content.byteOffset, content.byteLength), KEY_BYTES)
  return out
}

function samplesPerFrame(settings: Settings): number {
  const { frameSamples, overlapSamples } = suiteOf(settings)
  return frameSamples + overlapSamples
}

const contentOf = (body: Uint8Array, bytes: number): ArrayBuffer =>
  body.slice(KEY_BYTES, KEY_BYTES + bytes).buffer

export const uplinkSamples = (body: Uint8Array, settings: Settings): Int16Array =>
  new Int16Array(contentOf(body, 2 * samplesPerFrame(settings)))

function plaintextCryptosystem(settings: Settings): Cryptosystem {
  const { upBytes, maskBytes } = suiteOf(settings)
  const cipherFor = (key: number): Cipher => ({
    encrypt: (samples) => write(new Uint8Array(upBytes), key, samples),
    decrypt: (body) =>
      [key, ANY_KEY].includes(keyIdOf(body))
        ? { samples: new Int32Array(contentOf(body, 4 * samplesPerFrame(settings))), hint: NOBODY_SPEAKS }
        : undefined,
    createMask: (open) => write(new Uint8Array(maskBytes), key, Uint8Array.of(Number(open))),
    close() {},
  })
  return {
    createSecret: () => ({
      audioKey: write(new Uint8Array(KEY_BYTES), ++keysMade, new Uint8Array()),
      seed: crypto.getRandomValues(new Uint8Array(32)),
    }),
    open: ({ audioKey }) => cipherFor(keyIdOf(audioKey)),
  }
}

class PlaintextMask implements Mask {
  readonly bytes: number
  readonly bit: number
  key: number

  constructor(wire: Uint8Array) {
    this.bytes = wire.length
    this.bit = wire[KEY_BYTES]!
    this.key = keyIdOf(wire)
  }

  /** Using a mask after it was freed spoils the mix, so that tests notice. */
  free(): void {
    this.key = MIXED_KEYS
  }
}

const bitOf = (mask: Mask | undefined, otherwise: number): number =>
  (mask as PlaintextMask | undefined)?.bit ?? otherwise

const keysOf = ({ live, all, in: rooms = [] }: SeatMasks): number[] =>
  [live, all, ...rooms].filter((mask) => mask !== undefined).map((mask) => (mask as PlaintextMask).key)

/** Computes the mixer's circuit in the clear: how many times each frame is in each listener's sum. */
class PlaintextEvaluator implements Evaluator {
  readonly #sum: Int32Array
  #frames: { seat: number; samples: Int16Array; masks: SeatMasks }[] = []
  #keys: number[] = []

  constructor(settings: Settings) {
    this.#sum = new Int32Array(samplesPerFrame(settings))
  }

  loadMask(bytes: Uint8Array): Mask {
    return new PlaintextMask(bytes)
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    this.#frames.push({ seat, samples: new Int16Array(contentOf(body, 2 * this.#sum.length)), masks })
    this.#keys.push(keyIdOf(body), ...keysOf(masks))
  }

  render(listener: number, out: Uint8Array, own: SeatMasks = {}): void {
    const sum = this.#sum.fill(0)
    for (const { seat, samples, masks } of this.#frames) {
      const toAll = masks.in ? bitOf(masks.all, 0) : 1
      const sharedRooms = (masks.in ?? []).reduce(
        (n, mask, r) => n + bitOf(mask, 0) * bitOf(own.in?.[r], Number(r === 0)),
        0,
      )
      const times = bitOf(masks.live, 1) * (toAll + (1 - toAll) * sharedRooms - Number(seat === listener))
      if (times !== 0) for (let i = 0; i < sum.length; i++) sum[i]! += times * samples[i]!
    }
    const [key = ANY_KEY] = this.#keys
    const agree =
      key === ANY_KEY || [...this.#keys, ...keysOf({ in: own.in })].every((other) => other === key)
    write(out, agree ? key : MIXED_KEYS, sum)
  }

  clear(): void {
    this.#frames = []
    this.#keys = []
  }

  close(): void {}
}
