import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import type { QueriedMethod, PirResponder } from '@sotto/he-wasm/mixer/lines'
import { MAILBOX_BYTES } from '@sotto/protocol'

/** Where one meeting's queries are answered. Calls take effect in their order, at once or later. */
export interface PirEngine extends Omit<PirResponder, 'setDatabase' | 'answer'> {
  /** Whether it is so far behind that a subround should be left out. */
  readonly behind: boolean
  /** The bytes of an answer are reused after the call. */
  serve(
    mailboxes: Uint8Array,
    seats: readonly number[],
    deliver: (seat: number, answer: Uint8Array) => void,
  ): void
}

/** A responder runs on the calling thread. */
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
