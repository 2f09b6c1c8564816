const POLL_MS = 250

/**
 * npx runs us under `sh -c`, and passes a SIGTERM to that shell alone. Debian's dies of it, and would leave a server
 * running that nobody owns.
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
