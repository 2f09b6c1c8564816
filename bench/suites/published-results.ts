// The published figures. They are from native code on other machines, and nothing here measures them.
import type { ClassicName, ElGamalName } from '@sotto/protocol'
import { threeDigits } from '../support/statistics.ts'

export const SOURCES = {
  classic:
    'Hasselquist, Johansson and Carlsson, "Now is the Time" (CCSW 2023), table 1 and sections 4.1 and 5.2: SEAL through Pyfhel on a Ryzen 7 PRO 5850U',
  elgamal:
    'Ueno, Mitsunari, Kobayashi and Murakami, "The Scalable E2EE Sound Addition System by Additive Homomorphic Cryptosystem", tables 4 and 5: mcl on four threads of a 1.4 GHz Core i5',
}

interface ClassicFigures {
  kilobytes: number
  compressedKilobytes: number
  encryptTimesAes?: number
  /** The batch time that the paper settles on for 128 people, where it names one. */
  batchMsFor128People?: number
}

const CLASSIC: Record<ClassicName, ClassicFigures> = {
  'bfv-128-basic': { kilobytes: 33, compressedKilobytes: 31, encryptTimesAes: 38 },
  'bfv-128-ssm': { kilobytes: 131, compressedKilobytes: 88, encryptTimesAes: 124 },
  'bfv-128-brp': { kilobytes: 524, compressedKilobytes: 432, encryptTimesAes: 357, batchMsFor128People: 80 },
  'bfv-256-basic': { kilobytes: 66, compressedKilobytes: 64 },
  'bfv-256-ssm': { kilobytes: 262, compressedKilobytes: 195 },
  'bfv-256-brp': { kilobytes: 1050, compressedKilobytes: 890, batchMsFor128People: 130 },
  'ckks-128-basic': { kilobytes: 66, compressedKilobytes: 66, encryptTimesAes: 85 },
  'ckks-128-ssm': { kilobytes: 262, compressedKilobytes: 205, encryptTimesAes: 342 },
  'ckks-128-brp': { kilobytes: 393, compressedKilobytes: 277, encryptTimesAes: 424, batchMsFor128People: 20 },
  'ckks-256-basic': { kilobytes: 131, compressedKilobytes: 131 },
  'ckks-256-ssm': { kilobytes: 524, compressedKilobytes: 408, batchMsFor128People: 20 },
  'ckks-256-brp': { kilobytes: 787, compressedKilobytes: 556, batchMsFor128People: 40 },
}

const CLOCKS_A_MS = 1.4e6
const PAPERS_SAMPLE_RATE = 16_000

/** Clock cycles for each sample, and Mbit/s. */
const ELGAMAL: Record<ElGamalName, [encrypt: number, add: number, decrypt: number, megabits: number]> = {
  'elgamal-secp256k1': [12_557, 582, 39_404, 24.58],
  'elgamal-p256': [11_650, 552, 59_717, 24.58],
  'elgamal-secp224k1': [9674, 533, 41_615, 21.5],
  'elgamal-p224': [9809, 524, 49_450, 21.5],
  'elgamal-secp192k1': [6443, 404, 33_344, 18.43],
  'elgamal-p192': [4733, 332, 27_395, 18.43],
}

/** A suite's published figures, scaled to one frame. The compact suite has none. */
export function publishedFigures(name: string, frameSamples: number): object | undefined {
  if (name in CLASSIC) return CLASSIC[name as ClassicName]
  if (!(name in ELGAMAL)) return undefined
  const [encrypt, add, decrypt, megabits] = ELGAMAL[name as ElGamalName]
  const ms = (clocks: number): number => threeDigits((clocks * frameSamples) / CLOCKS_A_MS)
  return {
    kilobytes: threeDigits((125 * megabits * frameSamples) / PAPERS_SAMPLE_RATE),
    encryptMs: ms(encrypt),
    addMs: ms(add),
    decryptMs: ms(decrypt),
  }
}
