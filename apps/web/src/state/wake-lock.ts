/** Keeps the screen on until `signal` aborts, because a phone that sleeps stops the sound. */
export function keepAwake(signal: AbortSignal): void {
  let lock: WakeLockSentinel | undefined
  async function request(): Promise<void> {
    if (document.hidden) return
    // Some browsers lack this, and any may refuse it to save the battery.
    lock = await navigator.wakeLock?.request('screen').catch(() => undefined)
    if (signal.aborted) await lock?.release()
  }
  // Hiding a page releases its lock.
  document.addEventListener('visibilitychange', () => void request(), { signal })
  signal.addEventListener('abort', () => void lock?.release())
  void request()
}
