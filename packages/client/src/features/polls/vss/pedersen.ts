// Pedersen commitments on ristretto255. They hide perfectly, so no computer will ever open one.
import { ristretto255, ristretto255_hasher } from '@noble/curves/ed25519.js'
import { bytesToNumberLE, concatBytes, randomBytes } from '@noble/curves/utils.js'
import { sha512 } from '@noble/hashes/sha2.js'
import { orUndefined } from '@sotto/protocol'
import { hashInput } from '../statements.ts'

export const Point: typeof ristretto255.Point = ristretto255.Point
export type Point = InstanceType<typeof Point>
/** Arithmetic modulo the group's order. */
export const Fn = Point.Fn

/** Of a point, and of a scalar. */
export const ELEMENT_BYTES = 32
const WINDOW_BITS = 6

export const G: Point = Point.BASE.precompute(WINDOW_BITS)
/** It comes from a hash, so nobody knows its logarithm to the base G. Commitments bind only because of that. */
export const H: Point = ristretto255_hasher.deriveToCurve!(sha512(hashInput('generator'))).precompute(
  WINDOW_BITS,
)

export interface Opening {
  value: bigint
  blinding: bigint
}

export const scalarFrom = (wide: Uint8Array): bigint => Fn.create(bytesToNumberLE(wide))
export const randomScalar = (): bigint => scalarFrom(randomBytes(64))

/** The constant-time multiplication refuses zero, so each scalar is shifted by a secret amount. */
const shift = randomScalar()
let shiftPoint: Point | undefined

export function commit({ value, blinding }: Opening): Point {
  shiftPoint ??= G.multiply(shift).add(H.multiply(shift))
  return G.multiply(Fn.create(value + shift))
    .add(H.multiply(Fn.create(blinding + shift)))
    .subtract(shiftPoint)
}

/** The opening of the same linear combination of the commitments. */
export function combine(terms: readonly (readonly [Opening, bigint])[]): Opening {
  const sum = (part: keyof Opening): bigint =>
    Fn.create(terms.reduce((total, [opening, factor]) => total + opening[part] * factor, 0n))
  return { value: sum('value'), blinding: sum('blinding') }
}

export const writePoints = (points: readonly Point[]): Uint8Array =>
  concatBytes(...points.map((point) => point.toBytes()))
export const writeScalars = (scalars: readonly bigint[]): Uint8Array =>
  concatBytes(...scalars.map((scalar) => Fn.toBytes(scalar)))

/** Undefined unless `bytes` is exactly `count` elements, each in its one canonical form. */
function readAll<T>(bytes: Uint8Array, count: number, read: (element: Uint8Array) => T): T[] | undefined {
  if (bytes.length !== count * ELEMENT_BYTES) return undefined
  const at = (i: number): Uint8Array => bytes.subarray(i * ELEMENT_BYTES, (i + 1) * ELEMENT_BYTES)
  return orUndefined(() => Array.from({ length: count }, (_, i) => read(at(i))))
}

export const readPoints = (bytes: Uint8Array, count: number): Point[] | undefined =>
  readAll(bytes, count, (element) => Point.fromBytes(element))
export const readScalars = (bytes: Uint8Array, count: number): bigint[] | undefined =>
  readAll(bytes, count, (element) => Fn.fromBytes(element))
