// Runs a crowd until its parent goes, apart from whatever the parent measures. Arguments: a link and a head count.
import { constants, setPriority } from 'node:os'
import { parseInvite } from '@sotto/protocol'
import { joinLoadGuests } from '../../testbed/bots/load-guests.ts'

// In life these people have machines of their own. Here they get what the host's tab and the server leave.
setPriority(constants.priority.PRIORITY_LOW)

const [link = '', count] = process.argv.slice(2)
process.on('disconnect', () => process.kill(process.pid))
await joinLoadGuests(
  parseInvite(link),
  Array.from({ length: Number(count) }, (_, i) => `Guest ${i + 1}`),
)
