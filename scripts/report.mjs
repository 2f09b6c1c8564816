/**
 * Setup writes to stderr only, because stdout belongs to the command that it prepares.
 * @param {string} message
 */
export function report(message) {
  process.stderr.write(`sotto: ${message}\n`)
}

/**
 * The one line that a step shows while it works.
 * @param {{ title: string, duration?: string }} step
 */
export function reportProgress({ title, duration }) {
  report(duration ? `${title} (${duration})…` : `${title}…`)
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
 * Runs a script's work. A SetupError becomes a message and an exit code.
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
