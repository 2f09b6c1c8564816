/** Chromium lists the system's choice again under these ids. */
export const ALIASES = ['', 'default', 'communications']

/**
 * Text that changes whenever sound may have moved to another device of this kind. Some systems move it with no other
 * sign, and do not say which device is their choice. Then any change in the list has to count.
 */
export function deviceInUse(all: readonly MediaDeviceInfo[], kind: MediaDeviceKind, chosen: string): string {
  const ofKind = all.filter((device) => device.kind === kind)
  const real = ofKind.filter(({ deviceId }) => !ALIASES.includes(deviceId))
  if (real.some(({ deviceId }) => deviceId === chosen)) return chosen
  const usual = ofKind.find(({ deviceId }) => deviceId === 'default')
  const named = real.filter(({ groupId }) => groupId === usual?.groupId)
  return [usual?.label, ...(named.length > 0 ? named : real).map(({ deviceId }) => deviceId)].join()
}
