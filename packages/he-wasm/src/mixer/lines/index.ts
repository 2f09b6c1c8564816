// The side of private retrieval that a server runs. It has no key.
import type { RetrievalMethod } from '@sotto/protocol'
import { compileKernel } from '../kernel.ts'
import { createSealSupply } from '../seal-supply.ts'
import { FastPirResponder } from './fast-pir.ts'
import { PackedPirResponder } from './packed.ts'
import type { PirResponder } from './pir-responder.ts'

export type { PirResponder }

/** Sending all mailboxes takes no arithmetic. */
export type QueriedMethod = Exclude<RetrievalMethod, 'all'>

/** Each responder has its own memory, which goes when the responder does. */
export async function loadPirResponders(): Promise<(method: QueriedMethod) => PirResponder> {
  const [module, takeSeal] = await Promise.all([compileKernel(), createSealSupply()])
  return (method) => (method === 'packed' ? new PackedPirResponder(module) : new FastPirResponder(takeSeal()))
}
