// A mixing thread. It runs commands in order, and exits at the first error.
import { parentPort } from 'node:worker_threads'
import { suiteOf } from '@sotto/he-wasm'
import { type Evaluator, loadEvaluators, type Mask, type SeatMasks } from '@sotto/he-wasm/mixer'
import type { OfJob } from '../threads/worker-thread.ts'
import { type Command, mapMasks, type MaskNumbers, type Reply } from './commands.ts'
import { measureSlowness } from './measure-slowness.ts'

/** Bodies are posted in batches of about this size, so the first are sent while the rest are rendered. */
const BATCH_BYTES = 80_000

interface Job {
  evaluator: Evaluator
  /** The most that a body can take. */
  downBytes: number
  masks: Map<number, Mask>
}

const port = parentPort!
const createEvaluator = await loadEvaluators()
const jobs = new Map<number, Job>()

port.on('message', (commands: (Command & OfJob)[]) => commands.forEach(handle))
port.postMessage('ready')

function handle(command: Command & OfJob): void {
  if (command.type === 'measure') {
    const slowness = measureSlowness(createEvaluator)
    return port.postMessage({ type: 'measured', job: command.job, slowness } satisfies Reply)
  }
  if (command.type === 'open') {
    const { settings } = command
    const downBytes = suiteOf(settings).downSizes.at(-1)!
    return void jobs.set(command.job, { evaluator: createEvaluator(settings), downBytes, masks: new Map() })
  }
  const job = jobs.get(command.job)!
  const { evaluator, masks } = job
  switch (command.type) {
    case 'mask':
      return void masks.set(command.mask, evaluator.loadMask(command.bytes))
    case 'keys':
      return void masks.set(command.mask, evaluator.loadKeys!(command.bytes))
    case 'free':
      masks.get(command.mask)!.free()
      return void masks.delete(command.mask)
    case 'add':
      return evaluator.add(command.seat, command.body, masksOf(job, command.masks))
    case 'sum': {
      const sums = evaluator.sums!(command.roomSlots)
      return port.postMessage({ type: 'sums', job: command.job, sums } satisfies Reply, [sums.buffer])
    }
    case 'render':
      return render(job, command)
    case 'close':
      for (const mask of masks.values()) mask.free()
      evaluator.close()
      jobs.delete(command.job)
  }
}

function render(job: Job, command: Extract<Command, { type: 'render' }> & OfJob): void {
  const { evaluator, downBytes } = job
  const { listeners } = command
  if (command.sums) evaluator.addSums!(command.sums)
  for (let last = false; !last;) {
    const batch = listeners.splice(0, Math.ceil(BATCH_BYTES / downBytes))
    const space = new Uint8Array(batch.length * downBytes)
    let length = 0
    for (const { seat, masks } of batch)
      length += evaluator.render(seat, space.subarray(length, length + downBytes), masksOf(job, masks)).length
    last = listeners.length === 0
    const reply: Reply = {
      type: 'bodies',
      job: command.job,
      bodies: space.subarray(0, length),
      count: batch.length,
      last,
    }
    port.postMessage(reply, [space.buffer])
  }
  evaluator.clear()
}

function masksOf({ masks }: Job, numbers: MaskNumbers): SeatMasks {
  return mapMasks(numbers, (number: number) => masks.get(number)!) as SeatMasks
}
