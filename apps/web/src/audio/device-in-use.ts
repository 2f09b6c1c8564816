/** Chromium lists the system's default device again under these ids. */
export const ALIASES = ['', 'default', 'communications']

/**
 * Returns a string that changes whenever audio may have moved to another device of this kind. Some systems
 * switch silently, and do not say which device is their default. There, any change in the list has to count.
 */
export function deviceInUse(all: readonly MediaDeviceInfo[], kind: MediaDeviceKind, chosen: string): string {
  const ofKind = all.filter((device) => device.kind === kind)
  const real = ofKind.filter(({ deviceId }) => !ALIASES.includes(deviceId))
  if (real.some(({ deviceId }) => deviceId === chosen)) return chosen
  const usual = ofKind.find(({ deviceId }) => deviceId === 'default')
  const named = real.filter(({ groupId }) => groupId === usual?.groupId)
  return [usual?.label, ...(named.length > 0 ? named : real).map(({ deviceId }) => deviceId)].join()
}
