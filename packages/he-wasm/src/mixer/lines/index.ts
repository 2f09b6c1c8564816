// The server's side of PIR. It has no secret key.
import type { RetrievalMethod } from '@sotto/protocol'
import { compileKernel } from '../kernel.ts'
import { createSealSupply } from '../seal-supply.ts'
import { fastPirResponder } from './fast-pir.ts'
import { packedPirResponder } from './packed.ts'
import type { PirResponder } from './pir-responder.ts'

export type { PirResponder }

/** The method `all` needs no query and no responder. */
export type QueriedMethod = Exclude<RetrievalMethod, 'all'>

/** Each responder has its own memory, which is collected together with it. */
export async function loadPirResponders(): Promise<(method: QueriedMethod) => PirResponder> {
  const [module, takeSeal] = await Promise.all([compileKernel(), createSealSupply()])
  return (method) => (method === 'packed' ? packedPirResponder(module) : fastPirResponder(takeSeal()))
}
