import { isClassic, type Settings } from '@sotto/protocol'
import { classicSuite } from './classic/suite.ts'
import { compactSuite } from './compact/suite.ts'
import type { Suite } from './suite.ts'

export function suiteOf(settings: Settings): Suite {
  return isClassic(settings.suite) ? classicSuite(settings.suite, settings) : compactSuite(settings)
}
