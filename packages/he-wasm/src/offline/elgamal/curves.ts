import type { ElGamalName } from '@sotto/protocol'

/** y² = x³ + ax + b mod p, from SEC 2. Each has a prime order, so every point on it is in the group. */
export interface Curve {
  /** mcl's number for it. */
  readonly id: number
  readonly p: bigint
  readonly a: bigint
  readonly b: bigint
  readonly order: bigint
  readonly coordinateBytes: number
}

/** Six of the ten curves in Ueno et al. mcl-wasm is built without the two of 160 bits and the two of 384. */
export const CURVES: Record<ElGamalName, Curve> = {
  'elgamal-secp192k1': {
    id: 100,
    p: 2n ** 192n - 2n ** 32n - 4553n,
    a: 0n,
    b: 3n,
    order: 0xfffffffffffffffffffffffe26f2fc170f69466a74defd8dn,
    coordinateBytes: 24,
  },
  'elgamal-secp224k1': {
    id: 101,
    p: 2n ** 224n - 2n ** 32n - 6803n,
    a: 0n,
    b: 5n,
    order: 0x10000000000000000000000000001dce8d2ec6184caf0a971769fb1f7n,
    coordinateBytes: 28,
  },
  'elgamal-secp256k1': {
    id: 102,
    p: 2n ** 256n - 2n ** 32n - 977n,
    a: 0n,
    b: 7n,
    order: 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n,
    coordinateBytes: 32,
  },
  'elgamal-p192': {
    id: 105,
    p: 2n ** 192n - 2n ** 64n - 1n,
    a: -3n,
    b: 0x64210519e59c80e70fa7e9ab72243049feb8deecc146b9b1n,
    order: 0xffffffffffffffffffffffff99def836146bc9b1b4d22831n,
    coordinateBytes: 24,
  },
  'elgamal-p224': {
    id: 106,
    p: 2n ** 224n - 2n ** 96n + 1n,
    a: -3n,
    b: 0xb4050a850c04b3abf54132565044b0b7d7bfd8ba270b39432355ffb4n,
    order: 0xffffffffffffffffffffffffffff16a2e0b8f03e13dd29455c5c2a3dn,
    coordinateBytes: 28,
  },
  'elgamal-p256': {
    id: 107,
    p: 2n ** 256n - 2n ** 224n + 2n ** 192n + 2n ** 96n - 1n,
    a: -3n,
    b: 0x5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604bn,
    order: 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n,
    coordinateBytes: 32,
  },
}

export const orderBits = ({ order }: Curve): number => order.toString(2).length
