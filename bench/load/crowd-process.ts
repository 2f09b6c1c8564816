// The load guests, who send frames that were encrypted beforehand. Arguments: an invite link, the first
// guest's number, how many guests, and their send-ahead. Each message from the parent is answered with the
// arrival margins since the last one.
import { constants, setPriority } from 'node:os'
import { reduceGarbageCollection } from '@sotto/cli/testing'
import { DEFAULT_SETTINGS, parseInvite } from '@sotto/protocol'
import { joinLoadGuests } from '../../testbed/bots/load-guests.ts'
import { exitWithParent } from '../support/child-process.ts'
import { writePattern } from './patterns.ts'
import { TabSendClock } from './tab-send-clock.ts'

const [link = '', ...numbers] = process.argv.slice(2)
const [first = 0, count = 0, sendAheadMs = 0] = numbers.map(Number)
exitWithParent()
// Real guests have CPUs of their own, so these must not take time from the server. If they fall behind,
// their voices are missing from the mix, and that counts against the result.
setPriority(constants.priority.PRIORITY_BELOW_NORMAL)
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
  say: (samples, i) => writePattern(samples, first + i),
})
