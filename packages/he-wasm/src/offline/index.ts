// Both sides of any suite in one process, for mixing files and for benchmarks. Only this entry has ElGamal.
import { BATCH_TIMES_MS, type ElGamalName, isElGamal, type Settings, settingsProblem } from '@sotto/protocol'
import { type Cryptosystem, loadCryptosystems } from '../member/index.ts'
import { type Evaluator, loadEvaluators } from '../mixer/index.ts'
import { suiteOf } from '../params/suite-of.ts'
import type { Framing, Suite } from '../params/suite.ts'
import { CurveGroup } from './elgamal/curve-group.ts'
import { CURVES } from './elgamal/curves.ts'
import { elGamalEvaluator } from './elgamal/evaluator.ts'
import { elGamalCryptosystem } from './elgamal/member/cipher.ts'
import { elGamalSuite, layoutOf } from './elgamal/suite.ts'

interface ElGamalSettings extends Framing {
  suite: ElGamalName
  /** It follows from the curve. */
  level?: number
}

export type OfflineSettings = Settings | ElGamalSettings

export interface OfflineBackend {
  cryptosystem: Cryptosystem
  /** It shares no memory with the cryptosystem. */
  evaluator: Evaluator
}

const usesElGamal = (settings: OfflineSettings): settings is ElGamalSettings => isElGamal(settings.suite)

export function offlineSuiteOf(settings: OfflineSettings): Suite {
  return usesElGamal(settings) ? elGamalSuite(CURVES[settings.suite], settings) : suiteOf(settings)
}

/** In bits. For an elliptic curve it is half the size of the field. */
export function securityLevelOf(settings: OfflineSettings): number {
  return usesElGamal(settings) ? 4 * CURVES[settings.suite].coordinateBytes : settings.level
}

export function offlineSettingsProblem(settings: OfflineSettings): string | undefined {
  if (!usesElGamal(settings)) return settingsProblem(settings)
  const { suite, level, batchMs } = settings
  if (level !== undefined && level !== securityLevelOf(settings))
    return `The suite ${suite} has a security level of ${securityLevelOf(settings)} bits.`
  // ElGamal's cost is per sample, so a longer batch would save nothing.
  const longest = Math.max(...BATCH_TIMES_MS)
  return batchMs > longest ? `The suite ${suite} takes batches of at most ${longest} ms.` : undefined
}

export async function loadOfflineBackend(settings: OfflineSettings): Promise<OfflineBackend> {
  if (!usesElGamal(settings)) {
    const [cryptosystems, createEvaluator] = await Promise.all([loadCryptosystems(), loadEvaluators()])
    return { cryptosystem: cryptosystems(settings), evaluator: createEvaluator(settings) }
  }
  const curve = CURVES[settings.suite]
  const layout = layoutOf(curve, settings)
  const [members, mixers] = await Promise.all([CurveGroup.load(curve), CurveGroup.load(curve)])
  return { cryptosystem: elGamalCryptosystem(members, layout), evaluator: elGamalEvaluator(mixers, layout) }
}
