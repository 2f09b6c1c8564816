import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import type { PirResponder, QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import { MAILBOX_BYTES } from '@sotto/protocol'

/** Answers one meeting's PIR queries. Calls take effect in order, but not always at once. */
export interface PirEngine extends Omit<PirResponder, 'setDatabase' | 'answer'> {
  /** Whether it is so far behind that a subround should be skipped. */
  readonly behind: boolean
  /** Answers each seat's query over these mailboxes. An answer's bytes are reused once `deliver` returns. */
  serve(
    mailboxes: Uint8Array,
    seats: readonly number[],
    deliver: (seat: number, answer: Uint8Array) => void,
  ): void
}

export function pirEngineOf(responder: PirResponder | PirEngine, method: QueriedMethod): PirEngine {
  if ('serve' in responder) return responder
  return {
    behind: false,
    addPiece: (...piece) => responder.addPiece(...piece),
    commit: (seat) => responder.commit(seat),
    remove: (seat) => responder.remove(seat),
    close: () => responder.close(),
    serve(mailboxes, seats, deliver) {
      const answer = new Uint8Array(PIR_SCHEMES[method].answerBytes(mailboxes.length / MAILBOX_BYTES))
      responder.setDatabase(mailboxes)
      for (const seat of seats) {
        responder.answer(seat, answer)
        deliver(seat, answer)
      }
    },
  }
}
