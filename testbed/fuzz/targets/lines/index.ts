import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import { loadPirClients } from '@sotto/he-wasm/member/lines'
import { loadPirResponders, type QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import { CALL_ID_BYTES, Dial, HANDSHAKE_PIECE_BYTES, MAILBOX_BYTES, type QueryPart } from '@sotto/protocol'
import { checkedBytesTarget } from '../../checked-bytes-target.ts'
import type { Target } from '../../fuzzer.ts'
import { filled } from '../../samples.ts'
import { sealedBodyTarget } from '../protocol.ts'

const [retrievers, createResponder] = await Promise.all([loadPirClients(), loadPirResponders()])

function lastPiece(method: QueriedMethod, part: QueryPart, oneIn: number): Target {
  return checkedBytesTarget(`a piece of ${method}'s ${part}, then an answer`, oneIn, () => {
    const [retrieval, responder] = [PIR_SCHEMES[method], createResponder(method)]
    const retriever = retrievers[method].open(retrievers[method].createKey())
    const pieces = { keys: retriever.rotationKeys(), query: retriever.query(0, 1) }
    const answer = new Uint8Array(retrieval.answerBytes(1))
    responder.setDatabase(new Uint8Array(MAILBOX_BYTES).fill(7))
    const feed = (piece: Uint8Array): unknown => {
      if (piece.length !== retrieval.pieceBytes || !retrieval.inRange(part, pieces[part].length - 1, piece))
        return false
      for (const each of ['keys', 'query'] as const)
        (each === part ? pieces[each].with(-1, piece) : pieces[each]).forEach((bytes, i) =>
          responder.addPiece(1, each, i, bytes),
        )
      responder.commit(1)
      responder.answer(1, answer)
      responder.remove(1)
      return retriever.decode(answer, 0)
    }
    return [{ sample: pieces[part].at(-1)!, feed }]
  })
}

const DIAL: Dial = ['ring', 1, 2, 3, filled(CALL_ID_BYTES), 1, filled(HANDSHAKE_PIECE_BYTES)]

export const LINE_TARGETS: Target[] = [
  sealedBodyTarget('Dial', Dial, [DIAL]),
  lastPiece('packed', 'query', 100),
  lastPiece('fastpir', 'query', 2000),
  lastPiece('fastpir', 'keys', 2000),
]
