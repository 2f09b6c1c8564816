import { CommandError, parseVector } from '@sotto/cli/testing'
import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import { loadPirClients } from '@sotto/he-wasm/member/lines'
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import { loadPirResponders, type QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import { ballotLayout, decryptTotal, isKeyShare, PUBLIC_KEY_LAYOUT, scalingFor } from '@sotto/he-wasm/polls'
import { MAILBOX_BYTES, type QueryPart } from '@sotto/protocol'
import { harness, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'

const [retrievers, createResponder, cipher] = await Promise.all([
  loadPirClients(),
  loadPirResponders(),
  loadThresholdCkks(),
])

/** `prepare` gives valid bytes, and a function that checks any bytes and hands those that pass to the arithmetic. */
function guarded(
  name: string,
  oneIn: number,
  prepare: () => [Uint8Array, (bytes: Uint8Array) => unknown],
): Target {
  return {
    name,
    oneIn,
    open(random) {
      const [sample, feed] = prepare()
      return harness({
        next: () => (random.oneIn(8) ? sample : mutateBytes(sample, random)),
        feed: (bytes) => Boolean(feed(bytes)),
      })
    },
  }
}

function lastPiece(method: QueriedMethod, part: QueryPart, oneIn: number): Target {
  return guarded(`a piece of ${method}'s ${part}, then an answer`, oneIn, () => {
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
    return [pieces[part].at(-1)!, feed]
  })
}

const seed = new Uint8Array(32)
const scaling = scalingFor({ slots: 20, bound: 3, ballots: 3, shares: 1 })
const { shares, publicKey } = cipher.generateKeyShares(seed, 1)
const ballot = cipher.encrypt({ seed, publicKey }, [1], scaling)

const SHEETS = ['Name;Pay\nA;1.234,5\nB;"(2,5) €"\n', 'sep=,\n1.5,2e3,-7%\r\n', 'Title\n\nPay\n1\n2\n']

export const LINE_AND_POLL_TARGETS: Target[] = [
  lastPiece('packed', 'query', 100),
  lastPiece('fastpir', 'query', 2000),
  lastPiece('fastpir', 'keys', 2000),
  guarded("a poll's key, then SEAL", 500, () => [
    publicKey,
    (bytes) => PUBLIC_KEY_LAYOUT.read(bytes) && cipher.encrypt({ seed, publicKey: bytes }, [1], scaling),
  ]),
  guarded("a poll's share, then SEAL", 500, () => [
    shares[0]!,
    (bytes) => isKeyShare(bytes) && cipher.decryptionShares([bytes], ballot, scaling),
  ]),
  guarded("a poll's total, then SEAL", 500, () => [
    ballot,
    (bytes) =>
      ballotLayout(20).read(bytes) &&
      decryptTotal(bytes, cipher.decryptionShares(shares, bytes, scaling), scaling),
  ]),
  {
    name: 'a file of numbers',
    refusal: CommandError,
    oneIn: 4,
    open: (random) =>
      harness({
        next: () =>
          new TextDecoder().decode(
            mutateBytes(new TextEncoder().encode(SHEETS[random.below(SHEETS.length)]), random),
          ),
        feed: (text) => parseVector(text, {}).every(Number.isFinite),
      }),
  },
]
