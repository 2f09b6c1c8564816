// The three methods of retrieval on one thread, with no network. Every answer is decrypted and checked.
import assert from 'node:assert/strict'
import { randomFillSync, randomInt } from 'node:crypto'
import { canServe, methodFor, packedMarginSigmas, PIR_SCHEMES } from '@sotto/he-wasm/lines'
import { loadPirClients } from '@sotto/he-wasm/member/lines'
import { loadPirResponders, type PirResponder } from '@sotto/he-wasm/mixer/lines'
import { MAILBOX_BYTES, MAX_MAILBOXES, RetrievalMethod } from '@sotto/protocol'
import { columnsOf } from '../support/records.ts'
import { heldMegabytes, timeOnCpu } from '../support/resources.ts'
import { median, threeDigits } from '../support/statistics.ts'

export const MAILBOXES = [32, 128, 512, 2048, 8192, 32_768]
const REPEATS = 9
/** Answers are timed in batches of at least this long, since the CPU-time clock is coarse. */
const BATCH_MS = 20

/** The published figures of Addra and FastPIR (Ahmad and others): native code, 32,768 mailboxes of 96 bytes. */
export const PAPER = {
  delayP99Ms: 726,
  users: 32_768,
  machines: 80,
  answerMs: 41,
  queryKB: 1049,
  answerKB: 65.5,
  queryMs: 21.3,
  readMs: 0.36,
}

interface MethodTiming {
  /** The server's time to load the mailboxes, once in each subround. */
  stockMs: number
  /** The server's time for one client. */
  answerMs: number
  /** The client's times. */
  queryMs: number
  readMs: number
  /** What the server holds for the mailboxes and one client. */
  memoryMB: number
  queryKB: number
  answerKB: number
  wrongAnswers: number
}
export type MethodResults = Record<keyof MethodTiming, number[]> & { keysKB: number }

const [retrievers, createResponder] = await Promise.all([loadPirClients(), loadPirResponders()])
const kilobytes = (pieces: Uint8Array[]): number =>
  threeDigits(pieces.reduce((sum, { length }) => sum + length, 0) / 1000)

export async function measureMethods(): Promise<Record<RetrievalMethod, MethodResults>> {
  const all = {} as Record<RetrievalMethod, MethodResults>
  for (const method of RetrievalMethod.options) {
    console.error(`Timing ${method}`)
    await measure(method, 128, REPEATS)
    const timings: MethodTiming[] = []
    for (const count of MAILBOXES) timings.push(await measure(method, count, REPEATS))
    const { keyPieces, pieceBytes } = PIR_SCHEMES[method]
    all[method] = { ...columnsOf(timings), keysKB: Math.round((keyPieces * pieceBytes) / 1000) }
  }
  return all
}

/** Packed selection's limits: its noise bound, the sizes that use it, and its errors far beyond them. */
export async function noiseLimit(): Promise<object> {
  console.error('Taking packed selection past its noise')
  const sizes = Array.from({ length: MAX_MAILBOXES }, (_, i) => i + 1)
  const trials: Record<number, object> = {}
  for (const [mailboxes, answers] of [
    [32_768, 60],
    [65_536, 40],
    [131_072, 20],
  ] as const) {
    const { wrongAnswers } = await measure('packed', mailboxes, answers)
    trials[mailboxes] = { marginSigmas: threeDigits(packedMarginSigmas(mailboxes)), answers, wrongAnswers }
  }
  return {
    mostMailboxesAtSevenSigmas: PIR_SCHEMES.packed.maxMailboxes,
    chosenFrom: sizes.find((count) => methodFor(count) === 'packed'),
    chosenUpTo: sizes.findLast((count) => canServe('packed', count) && methodFor(count) === 'packed'),
    trials,
  }
}

async function measure(method: RetrievalMethod, count: number, repeats: number): Promise<MethodTiming> {
  const retriever = retrievers[method].open(retrievers[method].createKey())
  const wanted = randomInt(count)
  const [query, queryMs] = timeOnCpu(() => retriever.query(wanted, count))
  const mailboxes = new Uint8Array(count * MAILBOX_BYTES)
  const answer = new Uint8Array(PIR_SCHEMES[method].answerBytes(count))
  const responder = method === 'all' ? copier() : createResponder(method)
  // A new FastPIR responder starts to load a spare node-seal instance, which must not count as its memory.
  await new Promise((resolve) => setTimeout(resolve, 300))
  const before = heldMegabytes()
  retriever.rotationKeys().forEach((piece, i) => responder.addPiece(1, 'keys', i, piece))
  query.forEach((piece, i) => responder.addPiece(1, 'query', i, piece))
  responder.commit(1)

  const runs = Array.from({ length: repeats }, () => {
    randomFillSync(mailboxes)
    const [, stockMs] = timeOnCpu(() => responder.setDatabase(mailboxes))
    const answerMs = perCall(() => responder.answer(1, answer))
    const [read, readMs] = timeOnCpu(() => retriever.decode(answer, wanted))
    const right = Buffer.from(read).equals(
      mailboxes.subarray(wanted * MAILBOX_BYTES, (wanted + 1) * MAILBOX_BYTES),
    )
    return { stockMs, answerMs, readMs, right }
  })
  const memoryMB = Math.max(0, heldMegabytes() - before)
  responder.close()
  retriever.close()
  const wrongAnswers = runs.filter(({ right }) => !right).length
  assert(wrongAnswers === 0 || count > PIR_SCHEMES[method].maxMailboxes, `${method} gave a wrong mailbox`)
  const medianOf = (key: 'stockMs' | 'answerMs' | 'readMs'): number =>
    threeDigits(median(runs.map((run) => run[key])))
  return {
    stockMs: medianOf('stockMs'),
    answerMs: medianOf('answerMs'),
    queryMs: threeDigits(queryMs),
    readMs: medianOf('readMs'),
    memoryMB: threeDigits(memoryMB),
    queryKB: kilobytes(query),
    answerKB: kilobytes([answer]),
    wrongAnswers,
  }
}

function perCall(work: () => void): number {
  let [calls, totalMs] = [0, 0]
  for (let batch = 1; totalMs < BATCH_MS; calls += batch, batch *= 2)
    totalMs += timeOnCpu(() => {
      for (let i = 0; i < batch; i++) work()
    })[1]
  return totalMs / calls
}

/** The method that sends all mailboxes costs one copy for each client. */
function copier(): PirResponder {
  let stocked: Uint8Array = new Uint8Array()
  const nothing = (): void => {}
  return {
    addPiece: nothing,
    commit: nothing,
    remove: nothing,
    close: nothing,
    setDatabase: (mailboxes) => (stocked = mailboxes.slice()),
    answer: (_, out) => out.set(stocked),
  }
}
