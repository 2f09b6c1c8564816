import type { ClassicName } from '@sotto/protocol'
import { RnsContext } from '../rlwe/rns-context.ts'
import type { Seal } from '../rlwe/seal.ts'
import { type ClassicParameters, classicParametersOf } from './parameters.ts'

export type ClassicContext = RnsContext<ClassicParameters>

const contexts = new WeakMap<Seal, Map<ClassicName, ClassicContext>>()

/** A context takes up to half a second to create, so each instance of node-seal keeps one for each suite. */
export function classicContextOf(seal: Seal, name: ClassicName): ClassicContext {
  const known = contexts.get(seal) ?? new Map<ClassicName, ClassicContext>()
  if (!known.has(name)) contexts.set(seal, known.set(name, new RnsContext(seal, classicParametersOf(name))))
  return known.get(name)!
}
