// A thread that answers queries. It runs commands in their order, and ends at the first error.
import { parentPort } from 'node:worker_threads'
import { loadPirResponders } from '@sotto/he-wasm/mixer/lines'
import { type PirEngine, pirEngineOf } from '../../core/features/lines/pir-engine.ts'
import type { Command, Reply } from './commands.ts'

const port = parentPort!
const createResponder = await loadPirResponders()
const clerks = new Map<number, PirEngine>()

port.on('message', (commands: Command[]) => commands.forEach(obey))
port.postMessage('ready')

function obey(command: Command): void {
  const { part } = command
  const clerk = clerks.get(part)!
  switch (command.type) {
    case 'open':
      return void clerks.set(part, pirEngineOf(createResponder(command.method), command.method))
    case 'take':
      return clerk.addPiece(...command.piece)
    case 'commit':
    case 'remove':
      return clerk[command.type](command.seat)
    case 'serve':
      return clerk.serve(command.mailboxes, command.seats, (seat, answer) =>
        port.postMessage({ part, seat, answer, last: seat === command.seats.at(-1) } satisfies Reply),
      )
    case 'close':
      clerk.close()
      clerks.delete(part)
  }
}
