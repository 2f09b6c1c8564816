// A suite that encrypts nothing and costs almost nothing. Its frames and masks have the real sizes, and start
// with their key's id. As with a real suite, a mix of two keys fails its check, and so does one with
// a pad that the listener cannot draw.
import { suiteOf } from '@sotto/he-wasm'
import type { Cipher, Cryptosystem, Pad } from '@sotto/he-wasm/member'
import type { Evaluator, Mask, SeatMasks } from '@sotto/he-wasm/mixer'
import { ALL_ROOMS_PLACE, PLACES, type Settings, viewOf } from '@sotto/protocol'
import type { Cryptography } from './simulation.ts'

const KEY_BYTES = 4
/** An empty sum is silence under every key. */
const ANY_KEY = 0
const MIXED_KEYS = -1
const NOBODY_SPEAKS = { sums: new Float64Array(1), modulus: 2 }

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

/** An uplink body ends with these, if it has a pad. The last byte is left alone, as it must be in range. */
const PAD_BYTES = 16

export interface PlaintextPad {
  keyId: number
  place: number
  tick: number
}

export function uplinkPad(body: Uint8Array): PlaintextPad | undefined {
  const view = viewOf(body.subarray(-PAD_BYTES))
  return view.getUint8(9)
    ? { keyId: view.getInt32(0), tick: view.getUint32(4), place: view.getUint8(8) }
    : undefined
}

function withPad(body: Uint8Array, pad: Pad | undefined): Uint8Array {
  if (!pad?.applied) return body
  const view = viewOf(body.subarray(-PAD_BYTES))
  view.setInt32(0, keyIdOf(pad.key))
  view.setUint32(4, pad.tick)
  view.setUint16(8, (pad.place << 8) | 1)
  return body
}

/** One number stands for a whole pad. A downlink body has their sum after its samples, and then a count for each place. */
const valueOf = ({ keyId, place, tick }: PlaintextPad): number =>
  Math.imul(keyId | 1, 2 * (tick * PLACES + place) + 1)

function plaintextCryptosystem(settings: Settings): Cryptosystem {
  const suite = suiteOf(settings)
  const cipherFor = (key: number): Cipher => ({
    encrypt: (samples, _member, _speaking, pad) =>
      withPad(write(new Uint8Array(suite.upBytes), key, samples), pad),
    decrypt(body, own, keys) {
      if (![key, ANY_KEY].includes(keyIdOf(body))) return undefined
      const length = samplesPerFrame(settings)
      const samples = new Int32Array(contentOf(body, 4 * length))
      const trailer = body.subarray(KEY_BYTES + 4 * length)
      const places = []
      let pads = viewOf(trailer).getInt32(0)
      for (let place = 0; place < PLACES; place++) {
        if (!trailer[4 + place]) continue
        const padKey = place === ALL_ROOMS_PLACE ? keys?.allRoomsKey : keys?.roomKey
        if (!padKey) return undefined
        pads = (pads - valueOf({ keyId: keyIdOf(padKey), place, tick: keys!.tick })) | 0
        places.push(place)
      }
      if (pads !== 0) return undefined
      if (own && (own.place === undefined || places.includes(own.place)))
        for (let i = 0; i < length; i++) samples[i]! -= own.samples[i]!
      return { samples, hint: NOBODY_SPEAKS, places }
    },
    createMask: (kind, open) =>
      write(new Uint8Array(suite.maskBytes(kind)), key, Uint8Array.of(Number(open))),
    createKeys: () => write(new Uint8Array(suite.keys!.bytes), key, new Uint8Array()),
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

const keysOf = ({ live, all, keys, in: rooms = [] }: SeatMasks): number[] =>
  [live, all, keys, ...rooms].filter((mask) => mask !== undefined).map((mask) => (mask as PlaintextMask).key)

/** Computes the mixer's circuit in the clear: how many times each frame is in each listener's sum. */
class PlaintextEvaluator implements Evaluator {
  readonly #sum: Int32Array
  readonly #downBytes: number
  #frames: { samples: Int16Array; pad: PlaintextPad | undefined; masks: SeatMasks }[] = []
  #keys: number[] = []

  constructor(settings: Settings) {
    this.#sum = new Int32Array(samplesPerFrame(settings))
    this.#downBytes = suiteOf(settings).downBytes
  }

  loadMask(bytes: Uint8Array): Mask {
    return new PlaintextMask(bytes)
  }

  loadKeys(bytes: Uint8Array): Mask {
    return new PlaintextMask(bytes)
  }

  add(_seat: number, body: Uint8Array, masks: SeatMasks = {}): void {
    this.#frames.push({
      samples: new Int16Array(contentOf(body, 2 * this.#sum.length)),
      pad: uplinkPad(body),
      masks,
    })
    this.#keys.push(keyIdOf(body), ...keysOf(masks))
  }

  render(_seat: number, out: Uint8Array, own: SeatMasks = {}): Uint8Array {
    const sum = this.#sum.fill(0)
    const trailer = out.subarray(KEY_BYTES + sum.byteLength).fill(0, 0, 4 + PLACES)
    let pads = 0
    for (const { samples, pad, masks } of this.#frames) {
      const toAll = masks.in ? bitOf(masks.all, 0) : 1
      const sharedRooms = (masks.in ?? []).reduce(
        (n, mask, r) => n + bitOf(mask, 0) * bitOf(own.in?.[r], Number(r === 0)),
        0,
      )
      const times = bitOf(masks.live, 1) * (toAll + (1 - toAll) * sharedRooms)
      if (times !== 0 && pad) {
        pads = (pads + valueOf(pad)) | 0
        trailer[4 + pad.place]!++
      }
      if (times !== 0) for (let i = 0; i < sum.length; i++) sum[i]! += times * samples[i]!
    }
    viewOf(trailer).setInt32(0, pads)
    const [key = ANY_KEY] = this.#keys
    const agree =
      key === ANY_KEY ||
      [...this.#keys, ...keysOf({ in: own.in, keys: own.keys })].every((other) => other === key)
    return write(out.subarray(0, this.#downBytes), agree ? key : MIXED_KEYS, sum)
  }

  clear(): void {
    this.#frames = []
    this.#keys = []
  }

  close(): void {}
}
