// A thread that answers PIR queries. It runs commands in order, and exits at the first error.
import { parentPort } from 'node:worker_threads'
import { loadPirResponders, type QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import type { QueryPart } from '@sotto/protocol'
import { type PirEngine, pirEngineOf } from '../../core/features/lines/pir-engine.ts'
import type { OfJob } from '../threads/worker-thread.ts'

export type Command =
  | { type: 'open'; method: QueriedMethod }
  | { type: 'piece'; piece: [seat: number, part: QueryPart, index: number, bytes: Uint8Array] }
  | { type: 'commit' | 'remove'; seat: number }
  | { type: 'serve'; mailboxes: Uint8Array; seats: readonly number[] }
  | { type: 'close' }

/** Each answer is sent as soon as it is ready, since one of FastPIR's takes tens of milliseconds. */
export interface Reply {
  job: number
  seat: number
  answer: Uint8Array
  last: boolean
}

const port = parentPort!
const createResponder = await loadPirResponders()
const engines = new Map<number, PirEngine>()

port.on('message', (commands: (Command & OfJob)[]) => commands.forEach(handle))
port.postMessage('ready')

function handle(command: Command & OfJob): void {
  const { job } = command
  const engine = engines.get(job)!
  switch (command.type) {
    case 'open':
      return void engines.set(job, pirEngineOf(createResponder(command.method), command.method))
    case 'piece':
      return engine.addPiece(...command.piece)
    case 'commit':
    case 'remove':
      return engine[command.type](command.seat)
    case 'serve':
      return engine.serve(command.mailboxes, command.seats, (seat, answer) =>
        port.postMessage({ job, seat, answer, last: seat === command.seats.at(-1) } satisfies Reply),
      )
    case 'close':
      engine.close()
      engines.delete(job)
  }
}
