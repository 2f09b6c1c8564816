import type { SideStream } from '../../../media/side-stream.ts'
import { LINE_FORMAT } from './line-commands.ts'
import { LineReceiver } from './line-receiver.ts'
import { LineSender } from './line-sender.ts'

/** The sound of private lines. A platform attaches it by giving this to its media pipeline. */
export const LINE_STREAM: SideStream = {
  format: LINE_FORMAT,
  createSender: (options) => new LineSender(options),
  createReceiver: (options) => new LineReceiver(options),
}
