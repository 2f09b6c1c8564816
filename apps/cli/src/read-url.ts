import { UserError } from './terminal.ts'

/** Commander's own error would repeat the text, which may be an invite link or hold a password. */
export function readUrl(what: string, text: string, parse: (text: string) => URL): URL {
  try {
    return parse(text)
  } catch (error) {
    throw error instanceof RangeError ? new UserError(`${what} cannot be used. ${error.message}`) : error
  }
}
