// The many who send frames encrypted beforehand. Arguments: a link, the first one's number, and a head count.
import { constants, setPriority } from 'node:os'
import { parseInvite } from '@sotto/protocol'
import { reduceGarbageCollection } from '../../apps/cli/src/serve/heap.ts'
import { joinLoadGuests } from '../../testbed/bots/load-guests.ts'
import { writePattern } from './patterns.ts'

const [link = '', first, count] = process.argv.slice(2)
process.on('disconnect', () => process.kill(process.pid))
// Real guests have processors of their own. If these fall behind, their voices are missing, and that counts.
setPriority(constants.priority.PRIORITY_BELOW_NORMAL)
reduceGarbageCollection()
await joinLoadGuests(
  parseInvite(link),
  Array.from({ length: Number(count) }, (_, i) => String(Number(first) + i)),
  { ticksAhead: 3, say: (samples, i) => writePattern(samples, Number(first) + i) },
)
