// While a tab hosts a meeting it keeps writing the meeting's record, and would overwrite another tab's changes.
import { bytesToHex } from '@noble/hashes/utils.js'

const lockOf = (meeting: Uint8Array): string => `sotto.hosting.${bytesToHex(meeting)}`

export function holdHostingLock(meeting: Uint8Array, signal: AbortSignal): void {
  const released = new Promise((resolve) => signal.addEventListener('abort', resolve))
  navigator.locks.request(lockOf(meeting), { mode: 'shared' }, () => released).catch(() => {})
}

export async function isHostedHere(meeting: Uint8Array): Promise<boolean> {
  const { held = [] } = await navigator.locks.query().catch(() => ({ held: [] }))
  return held.some(({ name }) => name === lockOf(meeting))
}
