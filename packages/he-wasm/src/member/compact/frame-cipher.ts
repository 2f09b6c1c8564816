import { type CompactParameters, precisionOf, split, upBytesAt } from '../../params/compact/parameters.ts'
import { addParity, correctErrors } from '../../params/compact/parity.ts'
import { SEED_BYTES } from '../../params/rlwe/parameters.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import { KeyedBfvContext } from '../rlwe/keyed-bfv-context.ts'

/** Turns a frame's words into an uplink body, and a downlink body into words. Words are centred mod t. */
export class FrameCipher {
  readonly #parameters: CompactParameters
  readonly #context: KeyedBfvContext

  constructor(seal: Seal, parameters: CompactParameters, key: Int8Array) {
    this.#parameters = parameters
    this.#context = new KeyedBfvContext(seal, parameters.small, parameters.t, key)
  }

  encrypt(words: Float64Array, bits: number): Uint8Array {
    const { t, small, blocks, used } = this.#parameters
    const coded = addParity(words, blocks * used, t)
    const body = new Uint8Array(upBytesAt(this.#parameters, bits))
    const q = Number(small.q)
    for (const [block, out] of split(body, blocks).entries()) {
      // SEAL scales a zero faster than any other value, which would show in when a frame is sent. So it encrypts
      // the values plus a random offset, which is then subtracted from c0. It need not be secret.
      const offsets = crypto.getRandomValues(new Uint32Array(used))
      const values = coded.subarray(block * used, (block + 1) * used)
      for (let i = 0; i < used; i++) values[i]! += offsets[i]! %= t
      const { c0, seed } = this.#context.encrypt(values)
      for (let i = 0; i < used; i++) {
        const rest = c0.get(i) - Math.round((offsets[i]! * q) / t)
        c0.set(i, rest + q * Number(rest < 0))
      }
      out.set(seed)
      c0.compress(small.q, used, bits, out.subarray(SEED_BYTES))
    }
    return body
  }

  /** Takes any bytes. Returns undefined unless they have the length of a downlink body. */
  decrypt(body: Uint8Array): Float64Array | undefined {
    const { t, blocks, used, words } = this.#parameters
    const precision = precisionOf(this.#parameters, body)
    if (!precision) return undefined
    const coded = new Float64Array(blocks * used)
    for (const [block, bytes] of split(body, blocks).entries())
      coded.set(this.#context.decryptRounded(bytes, used, precision), block * used)
    return correctErrors(coded, t).subarray(0, words)
  }

  close(): void {
    this.#context.close()
  }
}
