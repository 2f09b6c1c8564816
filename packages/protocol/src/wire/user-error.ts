/**
 * - `invalid`: the input is malformed, or its parts do not go together.
 * - `limit`: the input or the meeting would pass a stated limit.
 * - `not-found`: it names a person, room or poll that does not exist.
 * - `state`: the request is well formed, but cannot be met as things are now.
 */
export type UserErrorCode = 'invalid' | 'limit' | 'not-found' | 'state'

/** A refusal whose message is written for a person to read. Any other `RangeError` is a bug. */
export class UserError extends RangeError {
  readonly code: UserErrorCode

  constructor(code: UserErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}
