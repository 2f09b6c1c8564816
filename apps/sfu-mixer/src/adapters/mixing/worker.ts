// A mixing thread. It runs commands in their order, and ends at the first error.
import { parentPort } from 'node:worker_threads'
import { suiteOf } from '@sotto/he-wasm'
import { type Evaluator, loadEvaluators, type Mask, type SeatMasks } from '@sotto/he-wasm/mixer'
import { type Command, mapMasks, type MaskNumbers, type Reply } from './commands.ts'

/** Bodies leave in batches of about this size, so that the first are on the wire while the rest are made. */
const BATCH_BYTES = 80_000

interface Part {
  evaluator: Evaluator
  downBytes: number
  masks: Map<number, Mask>
}

const port = parentPort!
const createEvaluator = await loadEvaluators()
const parts = new Map<number, Part>()

port.on('message', (commands: Command[]) => commands.forEach(obey))
port.postMessage('ready')

function obey(command: Command): void {
  if (command.type === 'open') {
    const { settings } = command
    const { downBytes } = suiteOf(settings)
    return void parts.set(command.part, { evaluator: createEvaluator(settings), downBytes, masks: new Map() })
  }
  const part = parts.get(command.part)!
  const { evaluator, masks } = part
  switch (command.type) {
    case 'mask':
      return void masks.set(command.mask, evaluator.loadMask(command.bytes))
    case 'keys':
      return void masks.set(command.mask, evaluator.loadRelinKeys!(command.bytes))
    case 'free':
      masks.get(command.mask)!.free()
      return void masks.delete(command.mask)
    case 'add':
      return evaluator.add(command.seat, command.body, masksOf(part, command.masks))
    case 'sum': {
      const sums = evaluator.sums!(command.roomSlots)
      return port.postMessage({ type: 'sums', part: command.part, sums } satisfies Reply, [sums.buffer])
    }
    case 'render':
      return render(part, command)
    case 'close':
      for (const mask of masks.values()) mask.free()
      evaluator.close()
      parts.delete(command.part)
  }
}

function render(part: Part, command: Extract<Command, { type: 'render' }>): void {
  const { evaluator, downBytes } = part
  const { listeners } = command
  if (command.sums) evaluator.addSums!(command.sums)
  for (let last = false; !last;) {
    const batch = listeners.splice(0, Math.ceil(BATCH_BYTES / downBytes))
    const bodies = new Uint8Array(batch.length * downBytes)
    batch.forEach(({ seat, masks }, i) =>
      evaluator.render(seat, bodies.subarray(i * downBytes, (i + 1) * downBytes), masksOf(part, masks)),
    )
    last = listeners.length === 0
    port.postMessage({ type: 'bodies', part: command.part, bodies, last } satisfies Reply, [bodies.buffer])
  }
  evaluator.clear()
}

function masksOf({ masks }: Part, numbers: MaskNumbers): SeatMasks {
  return mapMasks(numbers, (number: number) => masks.get(number)!) as SeatMasks
}
