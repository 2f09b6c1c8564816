// The public side of the three methods of private information retrieval (PIR): sizes, costs and the choice.
import {
  FRAME_HEADER_BYTES,
  LINE_STEP_MS,
  MAILBOX_BYTES,
  MAX_STRIPED_BYTES,
  RetrievalMethod,
  roundMsOf,
  type Settings,
  subroundMsOf,
} from '@sotto/protocol'
import { type CpuDemand, NO_DEMAND, transportDemand } from '../cpu-demand.ts'
import { FAST_PIR } from './fast-pir.ts'
import { PACKED_SELECTION } from './packed.ts'
import type { PirScheme } from './pir-scheme.ts'

export { packedMarginSigmas } from './packed.ts'
export type { PirScheme } from './pir-scheme.ts'

const ALL_MAILBOXES: PirScheme = {
  maxMailboxes: Math.floor((MAX_STRIPED_BYTES - FRAME_HEADER_BYTES) / MAILBOX_BYTES),
  pieceBytes: 0,
  keyPieces: 0,
  queryPieces: () => 0,
  answerBytes: (mailboxes) => mailboxes * MAILBOX_BYTES,
  workMicros: () => ({ database: 1, answer: 0, piece: 0 }),
  inRange: () => false,
}

export const PIR_SCHEMES: Record<RetrievalMethod, PirScheme> = {
  all: ALL_MAILBOXES,
  packed: PACKED_SELECTION,
  fastpir: FAST_PIR,
}

/** Query pieces are sent `apartMs` apart, from after the dial messages until shortly before their round. */
export const QUERY_PACE = { apartMs: 2 * LINE_STEP_MS, afterMs: 10 * LINE_STEP_MS, spareMs: 4 * LINE_STEP_MS }

/** A server of 8 CPU cores has about 1 Gbit/s, so one core is worth this many bytes a millisecond. */
const BYTES_PER_CORE_MS = 15_625

export function canServe(method: RetrievalMethod, mailboxes: number): boolean {
  const { apartMs, afterMs, spareMs } = QUERY_PACE
  const scheme = PIR_SCHEMES[method]
  const queryMs = afterMs + (scheme.queryPieces(mailboxes) - 1) * apartMs + spareMs
  return mailboxes <= scheme.maxMailboxes && queryMs <= roundMsOf(mailboxes)
}

/** For each client: the bytes a millisecond of answers and of queries, and its share of a CPU core. */
export function pirCostOf(
  method: RetrievalMethod,
  mailboxes: number,
): { down: number; up: number; cores: number } {
  const scheme = PIR_SCHEMES[method]
  const { answer, piece } = scheme.workMicros(mailboxes)
  const piecesPerMs = scheme.queryPieces(mailboxes) / roundMsOf(mailboxes)
  return {
    down: scheme.answerBytes(mailboxes) / subroundMsOf(method),
    up: piecesPerMs * scheme.pieceBytes,
    cores: (answer / subroundMsOf(method) + piece * piecesPerMs) / 1000,
  }
}

/** The wanted method if it can serve that many mailboxes, and otherwise the cheapest that can. */
export function methodFor(mailboxes: number, wanted?: RetrievalMethod): RetrievalMethod {
  if (wanted && canServe(wanted, mailboxes)) return wanted
  const price = (method: RetrievalMethod): number => {
    const { down, up, cores } = pirCostOf(method, mailboxes)
    return down + up + cores * BYTES_PER_CORE_MS
  }
  return RetrievalMethod.options
    .filter((method) => canServe(method, mailboxes))
    .reduce((best, method) => (price(method) < price(best) ? method : best), 'fastpir')
}

export interface LinesShape {
  /** Present while lines are on: the people on other nodes, who have mailboxes too, and the host's choice. */
  lines?: { elsewhere: number; method?: RetrievalMethod }
}

export function linesDemand(shape: LinesShape & { settings: Settings; people: number }): CpuDemand {
  const { settings, people, lines } = shape
  if (!lines && !settings.switchboard) return NO_DEMAND
  const mailboxes = Math.max(1, people + (lines?.elsewhere ?? 0))
  const method = methodFor(mailboxes, lines?.method)
  const [scheme, subroundMs] = [PIR_SCHEMES[method], subroundMsOf(method)]
  const databaseCores = scheme.workMicros(mailboxes).database / (1000 * subroundMs)
  return {
    mixing: people * pirCostOf(method, mailboxes).cores + databaseCores,
    ...transportDemand(people, scheme.answerBytes(mailboxes), subroundMs),
  }
}
