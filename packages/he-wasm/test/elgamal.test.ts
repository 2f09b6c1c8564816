import { createECDH } from 'node:crypto'
import { DEFAULT_SETTINGS, ELGAMAL_SUITES, Settings } from '@sotto/protocol'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { speakersIn } from '../src/member/index.ts'
import { CURVES } from '../src/offline/elgamal/curves.ts'
import { MAX_SENDERS } from '../src/offline/elgamal/suite.ts'
import { loadOfflineBackend, offlineSuiteOf } from '../src/offline/index.ts'
import { noise, render, sum } from './signals.ts'

const OPENSSL_NAMES = { p192: 'prime192v1', p224: 'secp224r1', p256: 'prime256v1' }

const toNumber = (bytes) => BigInt(`0x${Buffer.from(bytes.toReversed()).toString('hex')}`)
const toBytes = (number, length) =>
  Buffer.from(number.toString(16).padStart(2 * length, '0'), 'hex').reverse()

async function rigFor(name) {
  const settings = { suite: name, sampleRate: 8000, batchMs: 10 }
  const [suite, { cryptosystem, evaluator }] = [offlineSuiteOf(settings), await loadOfflineBackend(settings)]
  const secret = cryptosystem.createSecret()
  /** What a seat gets when these bodies come from seats 0, 1, 2 and so on. */
  function mix(bodies, listener = bodies.length) {
    bodies.forEach((body, seat) => evaluator.add(seat, body))
    const out = render(evaluator, suite, listener)
    evaluator.clear()
    return out
  }
  return { suite, cryptosystem, evaluator, secret, cipher: cryptosystem.open(secret), mix }
}

const RIGS = Object.fromEntries(
  await Promise.all(ELGAMAL_SUITES.map(async (name) => [name, await rigFor(name)])),
)

describe.each(ELGAMAL_SUITES)('%s', (name) => {
  const { suite, secret, cipher, mix } = RIGS[name]
  const { p, order, coordinateBytes: size } = CURVES[name]

  test('gives a seat the exact sum of the others, and who speaks in it', () => {
    const frames = [1, 2, 3, 4].map((seed) => noise(suite, seed, 32_767))
    const bodies = frames.map((frame, seat) => cipher.encrypt(frame, 1000 + seat, seat !== 2))
    expect(bodies.every((body) => suite.isUplink(body))).toBe(true)
    const heard = cipher.decrypt(mix(bodies, 0))
    expect(heard.samples).toEqual(sum(suite, frames.slice(1)))
    expect(speakersIn(heard.hint, [1000, 1001, 1002, 1003]).members).toEqual([1001, 1003])
  })

  test('encrypts a zero as (s·T, T), by OpenSSL’s arithmetic', () => {
    const curve = name.replace('elgamal-', '')
    const ecdh = createECDH(OPENSSL_NAMES[curve] ?? curve)
    ecdh.setPrivateKey(toBytes(toNumber(secret.audioKey) % order, size + 1).reverse())
    const body = cipher.encrypt(sum(suite, []), 0, false)
    const [sx, , tx, ty] = [0, 1, 2, 3].map((i) => body.slice(i * size, (i + 1) * size).reverse())
    expect(ecdh.computeSecret(Uint8Array.of(4, ...tx, ...ty))).toEqual(Buffer.from(sx))
  })

  test('refuses a wrong length, a point off the curve, and a coordinate beyond the field', () => {
    const body = cipher.encrypt(noise(suite, 1, 100), 0, false)
    const ending = (x, y) =>
      Uint8Array.of(...body.subarray(0, -2 * size), ...toBytes(x, size), ...toBytes(y, size))
    const [x, y] = [toNumber(body.subarray(-2 * size, -size)), toNumber(body.subarray(-size))]
    expect(suite.isUplink(ending(x, p - y))).toBe(true)
    for (const bad of [
      body.subarray(2 * size),
      Uint8Array.of(...body, 0),
      ending(x, y ^ 1n),
      ending(x, 0n),
      ending(0n, p),
    ]) {
      expect(suite.isUplink(bad)).toBe(false)
      expect(cipher.decrypt(bad)).toBeUndefined()
    }
  })
})

describe('ElGamal', () => {
  const name = 'elgamal-secp256k1'
  const { suite, cryptosystem, evaluator, secret, cipher, mix } = RIGS[name]
  const { p, order } = CURVES[name]
  const frame = noise(suite, 7, 1000)
  const body = cipher.encrypt(frame, 5, true)
  afterEach(() => vi.restoreAllMocks())

  test('gives silence to a lone sender and in an empty tick', () => {
    for (const out of [mix([body], 0), mix([])]) {
      expect(out).toEqual(new Uint8Array(suite.downBytes))
      expect(cipher.decrypt(out).samples).toEqual(sum(suite, []))
    }
  })

  test('finds sums at the edges of its table and up to the largest, and gives nothing beyond', () => {
    const edges = new Int16Array(frame.length)
    edges.set([-32_768, 32_767, 2048, -2048, 2049, 4096, -4096, 6144, -6145, 1])
    const loud = Array(16).fill(cipher.encrypt(edges, 0, false))
    const plus = (first, second) => {
      const samples = new Int16Array(frame.length)
      samples.set([first, second])
      return cipher.decrypt(mix([...loud, cipher.encrypt(samples, 0, false)]))?.samples
    }
    expect(plus(0, 16)).toEqual(Int32Array.from(edges, (sample, i) => (i === 1 ? suite.maxSum : 16 * sample)))
    expect(plus(-1, 0)).toBeUndefined()
    expect(plus(0, 17)).toBeUndefined()
  })

  test('counts more than eight speakers, and still checks all of their hint', () => {
    const out = mix(Array(9).fill(body))
    expect(speakersIn(cipher.decrypt(out).hint, [...Array(20).keys()])).toEqual({ count: 9, members: [] })
    out.copyWithin(out.length - 2 * 128, 0, 128)
    expect(cipher.decrypt(out)).toBeUndefined()
  })

  test('gives nothing under another key or seed, or once the mixer has swapped two samples', () => {
    const other = cryptosystem.createSecret()
    expect(cryptosystem.open({ ...secret }).decrypt(body).samples).toEqual(sum(suite, [frame]))
    expect(cryptosystem.open({ ...secret, audioKey: other.audioKey }).decrypt(body)).toBeUndefined()
    expect(cryptosystem.open({ ...secret, seed: other.seed }).decrypt(body)).toBeUndefined()
    const swapped = Uint8Array.of(...body.subarray(128, 256), ...body.subarray(0, 128), ...body.subarray(256))
    expect(cipher.decrypt(swapped)).toBeUndefined()
  })

  test('refuses a coordinate that is right only mod p', () => {
    // (1, √8) is on secp256k1, and 1 + p still fits in 32 bytes.
    const y = 0x4218f20ae6c646b363db68605822fb14264ca8d2587fdd6fbc750d587e76a7een
    const starting = (x) => Uint8Array.of(...toBytes(x, 32), ...toBytes(y, 32), ...body.subarray(64))
    expect([1n, 1n + p].map((x) => suite.isUplink(starting(x)))).toEqual([true, false])
  })

  test('refuses a key of the wrong length, and one that would hide nothing', () => {
    const { length } = secret.audioKey
    for (const audioKey of [secret.audioKey.subarray(1), new Uint8Array(length), toBytes(3n * order, length)])
      expect(cryptosystem.open({ ...secret, audioKey })).toBeUndefined()
  })

  test('never repeats a point, and has no randomness but the platform’s', () => {
    const silence = () => cipher.encrypt(new Int16Array(frame.length), 0, false)
    const points = Buffer.concat([silence(), silence()])
      .toString('hex')
      .match(/.{128}/g)
    expect(new Set(points).size).toBe(points.length)
    vi.spyOn(crypto, 'getRandomValues').mockImplementation((bytes) => bytes.fill(7))
    expect(silence()).toEqual(silence())
    expect(cryptosystem.createSecret()).toEqual(cryptosystem.createSecret())
  })

  test('refuses masks, and more senders than its capacity', () => {
    expect(suite.capacity({ mutes: true, roomSlots: 1 })).toBe(0)
    expect(suite.capacity({ mutes: false, roomSlots: 3 })).toBe(0)
    expect(() => cipher.createMask('live', true)).toThrow('no masks')
    expect(() => evaluator.add(0, body, { live: {} })).toThrow('no masks')
    const nothing = new Uint8Array(suite.upBytes)
    for (let seat = 0; seat < suite.capacity({ mutes: false, roomSlots: 1 }); seat++)
      evaluator.add(seat, nothing)
    expect(() => evaluator.add(MAX_SENDERS, body)).toThrow('at most 1024 senders')
    evaluator.clear()
  })

  test('is no choice for a meeting', () => {
    for (const offline of ELGAMAL_SUITES)
      expect(Settings.safeParse({ ...DEFAULT_SETTINGS, muteMasks: false, suite: offline }).success).toBe(
        false,
      )
  })
})
