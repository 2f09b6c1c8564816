import { RETRIEVALS } from '@sotto/he-wasm/lines'
import type { QueriedMethod, Responder } from '@sotto/he-wasm/mixer/lines'
import { MAILBOX_BYTES } from '@sotto/protocol'

/** Where one meeting's queries are answered. Calls take effect in their order, at once or later. */
export interface PirEngine extends Omit<Responder, 'stock' | 'answer'> {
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
export function pirEngineOf(responder: Responder | PirEngine, method: QueriedMethod): PirEngine {
  if ('serve' in responder) return responder
  return {
    behind: false,
    take: (...piece) => responder.take(...piece),
    commit: (seat) => responder.commit(seat),
    remove: (seat) => responder.remove(seat),
    close: () => responder.close(),
    serve(mailboxes, seats, deliver) {
      const answer = new Uint8Array(RETRIEVALS[method].answerBytes(mailboxes.length / MAILBOX_BYTES))
      responder.stock(mailboxes)
      for (const seat of seats) {
        responder.answer(seat, answer)
        deliver(seat, answer)
      }
    },
  }
}
