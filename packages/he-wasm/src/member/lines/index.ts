// The client's side of PIR, which holds a secret key. Nothing on the server may import this.
import { MAILBOX_BYTES, type RetrievalMethod } from '@sotto/protocol'
import { sharedSeal } from '../../params/rlwe/seal.ts'
import { fastPirClients } from './fast-pir.ts'
import { packedPirClients } from './packed.ts'
import type { PirClientFactory } from './pir-client.ts'

export type { PirClient } from './pir-client.ts'
export type PirClientFactories = Record<RetrievalMethod, PirClientFactory>

const ALL_MAILBOXES: PirClientFactory = {
  createKey: () => new Uint8Array(),
  open: () => ({
    rotationKeys: () => [],
    query: () => [],
    decode: (answer, mailbox) => answer.subarray(mailbox * MAILBOX_BYTES, (mailbox + 1) * MAILBOX_BYTES),
    close() {},
  }),
}

let loading: Promise<PirClientFactories> | undefined

export function loadPirClients(): Promise<PirClientFactories> {
  return (loading ??= sharedSeal().then((seal) => ({
    all: ALL_MAILBOXES,
    packed: packedPirClients(seal),
    fastpir: fastPirClients(seal),
  })))
}
