// Silent guests, in a process apart from the one that measures. Arguments: an invite link, and how many.
import { constants, setPriority } from 'node:os'
import { parseInvite } from '@sotto/protocol'
import { joinLoadGuests } from '../../testbed/bots/load-guests.ts'
import { exitWithParent } from '../support/child-process.ts'

// Real guests have CPUs of their own, so these must not take time from the host's tab or the server.
setPriority(constants.priority.PRIORITY_LOW)

const [link = '', count] = process.argv.slice(2)
exitWithParent()
const names = Array.from({ length: Number(count) }, (_, i) => `Guest ${i + 1}`)
await joinLoadGuests(parseInvite(link), names)
