// node-seal is Microsoft SEAL, compiled to WebAssembly. Its objects must be freed by hand. An error in it is a trap,
// which leaves the instance corrupt. So nothing catches one, and a peer's bytes are checked before it sees them.
import initialize, { type MainModule, type SEALContext } from 'node-seal/allows'
import type { RnsParameters } from './parameters.ts'

export type Seal = MainModule

export interface Saveable {
  saveToArray(mode: Seal['ComprModeType']['none']): Uint8Array
}

export interface Deletable {
  delete(): void
}

export function loadSeal(): Promise<Seal> {
  // The `allows` build accepts transparent ciphertexts (c1 = 0), which a tick with no senders produces.
  return initialize({ locateFile: () => new URL('../../../dist/seal.wasm', import.meta.url).href })
}

let shared: Promise<Seal> | undefined

/** One instance for all the features on a thread. */
export const sharedSeal = (): Promise<Seal> => (shared ??= loadSeal())

export function deleteAll(objects: Iterable<Deletable | undefined>): void {
  for (const object of objects) object?.delete()
}

export function withTemporaries<R>(work: (temporary: <T extends Deletable>(object: T) => T) => R): R {
  const objects: Deletable[] = []
  const result = work((object) => (objects.push(object), object))
  deleteAll(objects.reverse())
  return result
}

/** SEAL refuses parameters that fall short of the security level. */
export function createSealContext(seal: Seal, ring: Omit<RnsParameters, 'primes'>): SEALContext {
  return withTemporaries((temporary) => {
    const primes = temporary(new seal.VectorModulus())
    for (const prime of ring.keyPrimes) primes.push_back(temporary(new seal.Modulus(prime)))
    const parms = temporary(new seal.EncryptionParameters(seal.SchemeType[ring.scheme]))
    parms.setPolyModulusDegree(ring.ringSize)
    parms.setCoeffModulus(primes)
    if (ring.scheme === 'bfv') parms.setPlainModulus(temporary(new seal.Modulus(BigInt(ring.plainModulus))))
    const context = new seal.SEALContext(parms, true, seal.SecLevelType[`tc${ring.level}`])
    if (!context.parametersSet()) throw new Error(`SEAL refuses the parameters of ${ring.name}`)
    return context
  })
}
