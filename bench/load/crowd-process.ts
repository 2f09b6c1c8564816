// The many who send frames encrypted beforehand. Arguments: a link, the first one's number, and a head count.
import { parseInvite } from '@sotto/protocol'
import { crowd } from '../../testbed/crowd.ts'
import { writePattern } from './patterns.ts'

const [link = '', first, count] = process.argv.slice(2)
process.on('disconnect', () => process.kill(process.pid))
await crowd(
  parseInvite(link),
  Array.from({ length: Number(count) }, (_, i) => String(Number(first) + i)),
  { ticksAhead: 3, say: (samples, i) => writePattern(samples, Number(first) + i) },
)
