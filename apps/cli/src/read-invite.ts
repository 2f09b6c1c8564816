import { type Invite, InviteError, parseInvite } from '@sotto/protocol'
import { CommandError } from './terminal.ts'

export function readInvite(link: string): Invite {
  try {
    return parseInvite(link)
  } catch (error) {
    throw error instanceof InviteError ? new CommandError(error.message) : error
  }
}
