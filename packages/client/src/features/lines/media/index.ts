import type { SideStream } from '../../../media/side-stream.ts'
import { LINE_FORMAT } from './line-commands.ts'
import { LineReceiver } from './line-receiver.ts'
import { LineSender } from './line-sender.ts'

export const LINE_STREAM: SideStream = {
  format: LINE_FORMAT,
  createSender: (options) => new LineSender(options),
  createReceiver: (options) => new LineReceiver(options),
}
