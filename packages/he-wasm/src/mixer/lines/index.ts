// The side of private retrieval that a server runs. It has no key.
import type { RetrievalMethod } from '@sotto/protocol'
import { compileKernel } from '../kernel.ts'
import { sealSupply } from '../seal-supply.ts'
import { FastPirResponder } from './fast-pir.ts'
import { PackedResponder } from './packed.ts'
import type { Responder } from './responder.ts'

export type { Responder }

/** Sending all mailboxes takes no arithmetic. */
export type QueriedMethod = Exclude<RetrievalMethod, 'all'>

/** Each responder has its own memory, which goes when the responder does. */
export async function loadResponders(): Promise<(method: QueriedMethod) => Responder> {
  const [module, takeSeal] = await Promise.all([compileKernel(), sealSupply()])
  return (method) => (method === 'packed' ? new PackedResponder(module) : new FastPirResponder(takeSeal()))
}
