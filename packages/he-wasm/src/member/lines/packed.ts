import { MAILBOX_BYTES } from '@sotto/protocol'
import { BitWriter } from '../../params/rlwe/bits.ts'
import { SEED_BYTES } from '../../params/compact/parameters.ts'
import type { Seal } from '../../params/rlwe/bfv-context.ts'
import { PACKED, PACKED_SELECTION } from '../../params/lines/packed.ts'
import { packKey, unpackKey } from '../rlwe/key-format.ts'
import { KeyedBfvContext } from '../rlwe/keyed-bfv-context.ts'
import type { PirClient, PirClientFactory } from './pir-client.ts'

const { n, qBits, used, perPlaintext, plainBits } = PACKED

export function packedPirClients(seal: Seal): PirClientFactory {
  const contextFor = (key?: Int8Array): KeyedBfvContext =>
    new KeyedBfvContext(seal, PACKED, 2 ** plainBits, key)
  return {
    createKey() {
      const context = contextFor()
      const key = packKey(context.keyCoefficients())
      context.close()
      return key
    },
    open: (key) => packedPirClient(contextFor(unpackKey(key, n))),
  }
}

function packedPirClient(context: KeyedBfvContext): PirClient {
  return {
    rotationKeys: () => [],
    query(mailbox, mailboxes) {
      const shift = (mailbox % perPlaintext) * used
      return Array.from({ length: PACKED_SELECTION.queryPieces(mailboxes) }, (_, plaintext) => {
        const monomial = new Int8Array(n)
        // X^−shift is −X^(n − shift), since X^n is −1.
        monomial[(n - shift) % n] =
          Number(plaintext === Math.floor(mailbox / perPlaintext)) * (shift ? -1 : 1)
        const { c0, seed } = context.encrypt(monomial)
        const piece = new Uint8Array(PACKED_SELECTION.pieceBytes)
        piece.set(seed)
        c0.pack(qBits, piece.subarray(SEED_BYTES))
        return piece
      })
    },
    decode(answer) {
      const mailbox = new Uint8Array(MAILBOX_BYTES)
      const writer = new BitWriter(mailbox)
      for (const value of context.decryptDownlink(PACKED, answer)) writer.write(value, plainBits)
      return mailbox
    },
    close: () => context.close(),
  }
}
