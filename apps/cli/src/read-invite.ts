import { type Invite, InviteError, parseInvite } from '@sotto/protocol'
import { UserError } from './terminal.ts'

export function readInvite(link: string): Invite {
  try {
    return parseInvite(link)
  } catch (error) {
    throw error instanceof InviteError ? new UserError(error.message) : error
  }
}
