import { MAILBOX_BYTES, MAX_MAILBOXES, RetrievalMethod } from '@sotto/protocol'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { canServe, methodFor, PIR_SCHEMES } from '../../src/params/lines/index.ts'
import { loadPirClients } from '../../src/member/lines/index.ts'
import { loadPirResponders } from '../../src/mixer/lines/index.ts'

const [retrievers, createResponder] = await Promise.all([loadPirClients(), loadPirResponders()])

/** A client and a server that has its keys. */
function pairFor(method) {
  const retrieval = PIR_SCHEMES[method]
  const retriever = retrievers[method].open(retrievers[method].createKey())
  const responder = method === 'all' ? undefined : createResponder(method)
  const hand = (part, pieces) =>
    pieces.forEach((piece, index) => {
      expect(piece.length).toBe(retrieval.pieceBytes)
      expect(retrieval.inRange(part, index, piece)).toBe(true)
      responder.addPiece(7, part, index, piece)
    })
  hand('keys', retriever.rotationKeys())
  return {
    retriever,
    responder,
    ask(mailbox, count) {
      const query = retriever.query(mailbox, count)
      expect(query.length).toBe(retrieval.queryPieces(count))
      hand('query', query)
      responder?.commit(7)
    },
    answer(mailboxes) {
      if (!responder) return mailboxes
      const answer = new Uint8Array(retrieval.answerBytes(mailboxes.length / MAILBOX_BYTES))
      responder.setDatabase(mailboxes)
      responder.answer(7, answer)
      return answer
    },
  }
}

function filled(count, seed) {
  let state = seed | 1
  return new Uint8Array(count * MAILBOX_BYTES).map(() => (state = Math.imul(state, 0x2c9277b5) + 1) >>> 24)
}

const mailboxIn = (mailboxes, index) => mailboxes.subarray(index * MAILBOX_BYTES, (index + 1) * MAILBOX_BYTES)

describe.each([
  { method: 'all', most: 120, numRuns: 20 },
  { method: 'packed', most: 600, numRuns: 30 },
  { method: 'fastpir', most: 4500, numRuns: 5 },
])('$method', ({ method, most, numRuns }) => {
  const pair = pairFor(method)

  test('returns the wanted mailbox, and one query serves many subrounds', async () => {
    const wanted = fc
      .integer({ min: 1, max: most })
      .chain((count) => fc.tuple(fc.constant(count), fc.nat(count - 1)))
    const edges = [
      [1, 0],
      [most, 0],
      [most, most - 1],
    ].map((edge) => [edge, 1])
    await fc.assert(
      fc.property(wanted, fc.integer(), ([count, index], seed) => {
        pair.ask(index, count)
        for (const mailboxes of [filled(count, seed), filled(count, seed + 2)])
          expect(pair.retriever.decode(pair.answer(mailboxes), index)).toEqual(mailboxIn(mailboxes, index))
      }),
      { numRuns: numRuns + edges.length, examples: edges },
    )
  })

  test.each([0x00, 0xff])('is exact when every byte is %i', (byte) => {
    const mailboxes = new Uint8Array(30 * MAILBOX_BYTES).fill(byte)
    pair.ask(26, 30)
    expect(pair.retriever.decode(pair.answer(mailboxes), 26)).toEqual(mailboxIn(mailboxes, 26))
  })
})

describe.each(['packed', 'fastpir'])('%s', (method) => {
  const { pieceBytes, answerBytes } = PIR_SCHEMES[method]

  test('another key reads nothing of an answer', () => {
    const [asker, other] = [pairFor(method), pairFor(method)]
    const mailboxes = filled(5, 1)
    asker.ask(3, 5)
    expect(other.retriever.decode(asker.answer(mailboxes), 3)).not.toEqual(mailboxIn(mailboxes, 3))
  })

  test('a query that was left unfinished changes nothing', () => {
    const pair = pairFor(method)
    const mailboxes = filled(40, 5)
    pair.ask(30, 40)
    pair.responder.addPiece(7, 'query', 0, pair.retriever.query(2, 40)[0])
    expect(pair.retriever.decode(pair.answer(mailboxes), 30)).toEqual(mailboxIn(mailboxes, 30))
    pair.ask(9, 40)
    expect(pair.retriever.decode(pair.answer(mailboxes), 9)).toEqual(mailboxIn(mailboxes, 9))
  })

  test('a coefficient out of range is refused, and any answer can be read', () => {
    for (const part of ['keys', 'query'])
      expect(PIR_SCHEMES[method].inRange(part, 1, new Uint8Array(pieceBytes).fill(0xff))).toBe(false)
    const { retriever } = pairFor(method)
    for (const byte of [0x00, 0xff])
      expect(retriever.decode(new Uint8Array(answerBytes(1)).fill(byte), 0).length).toBe(MAILBOX_BYTES)
  })
})

test('packed selection is exact with the most mailboxes that it is chosen for', () => {
  const count = Array.from({ length: MAX_MAILBOXES }, (_, i) => i + 1).findLast((n) => canServe('packed', n))
  const pair = pairFor('packed')
  const mailboxes = filled(count, 3)
  pair.ask(count - 1, count)
  expect(pair.retriever.decode(pair.answer(mailboxes), count - 1)).toEqual(mailboxIn(mailboxes, count - 1))
})

test('the method follows the number of mailboxes, and can always serve them', () => {
  const chosen = Array.from({ length: MAX_MAILBOXES }, (_, i) => methodFor(i + 1))
  expect([...new Set(chosen)]).toEqual(RetrievalMethod.options)
  expect([chosen[29], chosen[127], chosen.at(-1)]).toEqual(['all', 'packed', 'fastpir'])
  expect(chosen.every((method, i) => canServe(method, i + 1))).toBe(true)
  expect([methodFor(2, 'fastpir'), methodFor(1000, 'all')]).toEqual(['fastpir', 'packed'])
})
