// The side of private retrieval that holds a key. Nothing on the server may import this.
import { MAILBOX_BYTES, type RetrievalMethod } from '@sotto/protocol'
import { sharedSeal } from '../shared-seal.ts'
import { fastPirRetrievers } from './fast-pir.ts'
import { packedRetrievers } from './packed.ts'
import type { Retrievers } from './retriever.ts'

export type { Retriever } from './retriever.ts'
export type RetrieversByMethod = Record<RetrievalMethod, Retrievers>

const ALL_MAILBOXES: Retrievers = {
  createKey: () => new Uint8Array(),
  open: () => ({
    rotationKeys: () => [],
    query: () => [],
    read: (answer, mailbox) => answer.subarray(mailbox * MAILBOX_BYTES, (mailbox + 1) * MAILBOX_BYTES),
    close() {},
  }),
}

let loading: Promise<RetrieversByMethod> | undefined

export function loadRetrievers(): Promise<RetrieversByMethod> {
  return (loading ??= sharedSeal().then((seal) => ({
    all: ALL_MAILBOXES,
    packed: packedRetrievers(seal),
    fastpir: fastPirRetrievers(seal),
  })))
}
