import { MAILBOX_BYTES } from '@sotto/protocol'
import { PACKED, PACKED_SELECTION } from '../../params/lines/packed.ts'
import { BitWriter } from '../../params/rlwe/bits.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import { unpackKey } from '../rlwe/key-format.ts'
import { generatePackedKey, KeyedBfvContext } from '../rlwe/keyed-bfv-context.ts'
import type { PirClient, PirClientFactory } from './pir-client.ts'

const { n, used, perPlaintext, plainBits } = PACKED

export function packedPirClients(seal: Seal): PirClientFactory {
  return {
    createKey: () => generatePackedKey(seal, PACKED),
    open: (key) => packedPirClient(new KeyedBfvContext(seal, PACKED, PACKED.t, unpackKey(key, n))),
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
        const piece = new Uint8Array(PACKED_SELECTION.pieceBytes)
        context.encryptInto(piece, monomial)
        return piece
      })
    },
    decode(answer) {
      const mailbox = new Uint8Array(MAILBOX_BYTES)
      const writer = new BitWriter(mailbox)
      for (const value of context.decryptRounded(answer, used, PACKED.precision))
        writer.write(value, plainBits)
      return mailbox
    },
    close: () => context.close(),
  }
}
