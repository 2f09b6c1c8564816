// The only file that loads mcl. Points stay in mcl's memory, and its C functions are called on their
// addresses, because the package's own classes copy every operand in and out, and allow one curve a process.
import {
  MCLBN_COMPILED_TIME_VAR,
  MCLBN_FP_SIZE,
  MCLBN_FR_SIZE,
  MCLBN_G1_SIZE,
} from 'mcl-wasm/dist/constants.js'
import createModule from 'mcl-wasm/dist/mcl_c.js'
import type { Curve } from './curves.ts'

/** An address in mcl's memory. */
export type Pointer = number

/** From mcl's `bn.h`. G1 is the curve, Fp its field and Fr its scalars. Results come first. */
interface Mcl {
  /** These views are valid only until the next allocation. */
  readonly HEAP8: Int8Array
  readonly HEAP32: Int32Array
  _malloc(bytes: number): Pointer
  _free(at: Pointer): void
  _mclBn_init(curve: number, build: number): number
  _mclBnG1_getBasePoint(point: Pointer): number
  _mclBnG1_clear(point: Pointer): void
  _mclBnG1_isZero(point: Pointer): number
  _mclBnG1_isEqual(x: Pointer, y: Pointer): number
  _mclBnG1_add(sum: Pointer, x: Pointer, y: Pointer): void
  _mclBnG1_sub(difference: Pointer, x: Pointer, y: Pointer): void
  _mclBnG1_mul(product: Pointer, point: Pointer, scalar: Pointer): void
  _mclBnG1_normalizeVec(affine: Pointer, points: Pointer, count: number): void
  _mclBnFp_setInt32(x: Pointer, value: number): void
  _mclBnFp_isEqual(x: Pointer, y: Pointer): number
  _mclBnFp_serialize(bytes: Pointer, length: number, x: Pointer): number
  _mclBnFp_deserialize(x: Pointer, bytes: Pointer, length: number): number
  _mclBnFp_isZero(x: Pointer): number
  _mclBnFr_setInt32(x: Pointer, value: number): void
  _mclBnFr_setLittleEndianMod(x: Pointer, bytes: Pointer, length: number): number
  _mclBnFr_serialize(bytes: Pointer, length: number, x: Pointer): number
  _mclBnFr_add(sum: Pointer, x: Pointer, y: Pointer): void
  _mclBnFr_mul(product: Pointer, x: Pointer, y: Pointer): void
}

export const SCALAR = MCLBN_FR_SIZE
/** A point is x, y and z, in Jacobian coordinates. With z = 1 it is affine, and cheaper to add. */
export const POINT = MCLBN_G1_SIZE
export const Y = MCLBN_FP_SIZE
const Z = 2 * MCLBN_FP_SIZE

/** An elliptic curve group: one instance of mcl, set up for one curve. It holds no key. */
export class CurveGroup {
  readonly curve: Curve
  readonly call: Mcl

  static async load(curve: Curve): Promise<CurveGroup> {
    const mcl: Mcl = await createModule({
      cryptoGetRandomValues: (bytes: Uint8Array<ArrayBuffer>) => crypto.getRandomValues(bytes),
    })
    if (mcl._mclBn_init(curve.id, MCLBN_COMPILED_TIME_VAR) !== 0)
      throw new Error(`mcl does not have curve ${curve.id}`)
    return new CurveGroup(curve, mcl)
  }

  private constructor(curve: Curve, call: Mcl) {
    this.curve = curve
    this.call = call
  }

  /** The view is valid only until the next allocation, which may move the memory. */
  bytes(at: Pointer, length: number): Uint8Array {
    return new Uint8Array(this.call.HEAP8.buffer, at, length)
  }

  /** The bytes at `wire` must have passed `arePoints`. */
  readPoints(points: Pointer, wire: Pointer, count: number): void {
    const { call } = this
    const size = this.curve.coordinateBytes
    for (let point = points; point < points + count * POINT; point += POINT, wire += 2 * size) {
      call._mclBnFp_deserialize(point, wire, size)
      call._mclBnFp_deserialize(point + Y, wire + size, size)
      // In a group of odd order no point has y = 0, so that is infinity, which has z = 0.
      call._mclBnFp_setInt32(point + Z, 1 - call._mclBnFp_isZero(point + Y))
    }
  }

  /** It also makes the points affine, with one batched inversion. */
  writePoints(wire: Pointer, points: Pointer, count: number): void {
    const { call } = this
    const size = this.curve.coordinateBytes
    call._mclBnG1_normalizeVec(points, points, count)
    for (let point = points; point < points + count * POINT; point += POINT, wire += 2 * size) {
      if (call._mclBnG1_isZero(point)) call._mclBnG1_clear(point)
      call._mclBnFp_serialize(wire, size, point)
      call._mclBnFp_serialize(wire + size, size, point + Y)
    }
  }
}

/** Allocates blocks of mcl's memory, and frees them all together. */
export class MclArena {
  readonly #group: CurveGroup
  readonly #blocks: [at: Pointer, length: number][] = []

  constructor(group: CurveGroup) {
    this.#group = group
  }

  /** The block is zeros, which as a point is infinity. */
  allocate(length: number): Pointer {
    const at = this.#group.call._malloc(length)
    if (at <= 0) throw new RangeError(`mcl has no memory for ${length} more bytes`)
    this.#group.bytes(at, length).fill(0)
    this.#blocks.push([at, length])
    return at
  }

  /** Wipes the blocks too, since one may hold a key. */
  close(): void {
    for (const [at, length] of this.#blocks.splice(0)) {
      this.#group.bytes(at, length).fill(0)
      this.#group.call._free(at)
    }
  }
}
