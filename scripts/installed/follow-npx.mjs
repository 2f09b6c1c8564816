const POLL_MS = 250

/**
 * Stops this process when its parent shell exits. npx runs a command under `sh -c`, and forwards SIGTERM only
 * to that shell. Debian's shell then exits without forwarding it, which would leave an orphaned server.
 */
export function stopWithNpx() {
  // A script that was itself run by npx may start us in the background on purpose.
  const { npm_lifecycle_event: event, npm_lifecycle_script: command = '' } = process.env
  if (event !== 'npx' || !/^['"]?sotto['"]?$/.test(command)) return
  const shell = process.ppid
  const watch = setInterval(() => {
    if (process.ppid === shell) return
    clearInterval(watch)
    process.kill(process.pid, 'SIGTERM')
  }, POLL_MS).unref()
}
