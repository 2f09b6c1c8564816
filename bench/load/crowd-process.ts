// The load guests, who send frames that were encrypted beforehand. Arguments: an invite link, the first
// guest's number, how many guests, and their send-ahead. Each message from the parent is answered with the
// arrival margins since the last one.
import { reduceGarbageCollection } from '@sotto/cli/testing'
import { DEFAULT_SETTINGS, parseInvite } from '@sotto/protocol'
import { joinLoadGuests } from '../../testbed/bots/load-guests.ts'
import { exitWithParent } from '../support/child-process.ts'
import { writePattern } from './patterns.ts'
import { TabSendClock } from './tab-send-clock.ts'

const [link = '', ...numbers] = process.argv.slice(2)
const [first = 0, count = 0, sendAheadMs = 0] = numbers.map(Number)
exitWithParent()
// These share the server's CPU cores. If they fall behind, their voices are missing from the mix, and that counts
// against the result.
reduceGarbageCollection()

const clocks: TabSendClock[] = []
process.on('message', () =>
  process.send!(clocks.flatMap(({ arrivalMarginsMs }) => arrivalMarginsMs.splice(0))),
)
const names = Array.from({ length: count }, (_, i) => String(first + i))
await joinLoadGuests(parseInvite(link), names, {
  startClock(send) {
    clocks.push(new TabSendClock(sendAheadMs, DEFAULT_SETTINGS.batchMs, send))
    return clocks.at(-1)!
  },
  // One thread reads for them all, and a burst of that would hold up their frames.
  readingMs: (i) => Math.ceil((200 * i) / count),
  say: (samples, i) => writePattern(samples, first + i),
})
