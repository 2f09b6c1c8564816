// The side of a suite that holds the secret key. Nothing on the server may import this.
import { isClassic, type Settings } from '@sotto/protocol'
import { classicContextOf } from '../params/classic/context.ts'
import { loadSeal } from '../params/rlwe/seal.ts'
import type { Cryptosystem } from './cipher.ts'
import { classicCryptosystem } from './classic/cipher.ts'
import { compactCryptosystem } from './compact/cipher.ts'

export type { Cipher, Cryptosystem, EpochSecret, DecryptedFrame, Pad, Voice } from './cipher.ts'
export { type Speakers, speakersIn } from './speaker-hint.ts'

export type Cryptosystems = (settings: Settings) => Cryptosystem

/** Loads node-seal once. The result serves any number of meetings and epochs. */
export async function loadCryptosystems(): Promise<Cryptosystems> {
  const seal = await loadSeal()
  return (settings) => {
    if (isClassic(settings.suite))
      return classicCryptosystem(classicContextOf(seal, settings.suite), settings)
    return compactCryptosystem(seal, settings)
  }
}
