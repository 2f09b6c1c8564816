export const FULL_SCALE = 32_768

export function toInt16(sample: number): number {
  return clamp(Math.round(sample * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1)
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value))
}
