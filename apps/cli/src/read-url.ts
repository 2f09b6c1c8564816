import { UserError } from '@sotto/protocol'
import { CommandError } from './terminal.ts'

/** Commander's own error would repeat the text, which may be an invite link or hold a password. */
export function readUrl(what: string, text: string, parse: (text: string) => URL): URL {
  try {
    return parse(text)
  } catch (error) {
    throw error instanceof UserError ? new CommandError(`${what} cannot be used. ${error.message}`) : error
  }
}
