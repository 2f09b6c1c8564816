/**
 * Setup speaks on stderr only, because stdout belongs to the command that it prepares.
 * @param {string} message
 */
export function report(message) {
  process.stderr.write(`sotto: ${message}\n`)
}

/** A failure that the user can act on, shown without a stack trace. */
export class SetupError extends Error {
  /** @param {string} message */
  constructor(message, exitCode = 1) {
    super(message)
    this.exitCode = exitCode
  }
}

/**
 * Runs a script's work, and ends with the message and the code of a SetupError.
 * @param {() => Promise<void>} work
 */
export async function reportingFailure(work) {
  try {
    await work()
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    report(error.message)
    process.exitCode = error.exitCode
  }
}
