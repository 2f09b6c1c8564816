/**
 * @param {string[]} args
 * @returns {string | undefined} The subcommand that will run. None does when help is asked for.
 */
export function subcommandIn(args) {
  if (args[0] === 'help' || args.includes('--help') || args.includes('-h')) return undefined
  return args.find((arg) => !arg.startsWith('-'))
}

/**
 * @param {string[]} args The arguments of `sotto`.
 * @returns {boolean} Whether mediasoup's worker must be fetched first.
 */
export function needsWorker(args) {
  // With no address, `doctor` starts a server of its own.
  return ['serve', 'prepare'].includes(subcommandIn(args) ?? '') || args.join() === 'doctor'
}
