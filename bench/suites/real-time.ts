// What the times of the steps mean for a meeting. These figures are derived, and leave out the network.
import { OVERLAP_MS } from '@sotto/protocol'
import { threeDigits } from '../support/statistics.ts'
import type { Timings } from './timings.ts'

/** The delay is given for a meeting of this size, as in Hasselquist et al. */
const SMALL_MEETING = 3

export interface RealTime {
  /** Whose checks, additions and mixes fit one core in one batch time. */
  mixerPeople: number
  /** The same, within the suite's capacity. None unless two fit, and a member keeps up. */
  largestMeeting: number
  limitedBy: 'mixer' | 'capacity' | 'encrypt' | 'decrypt'
  /** Of one frame, from its first sample to the last listener's decryption. If work piles up, later ones take longer. */
  delayMs: number
}

export const mixerMs = ({ check, add, render }: Timings['typicalMs']): number => check + add + render

export function realTime(ms: Timings['typicalMs'], batchMs: number, capacity: number): RealTime {
  const mixerPeople = Math.max(0, Math.floor((batchMs - ms.once) / mixerMs(ms)))
  // A tab encrypts and decrypts in two workers, so each has a whole batch time.
  const tooSlow = (['decrypt', 'encrypt'] as const).find((step) => ms[step] > batchMs)
  const mixing = ms.once + SMALL_MEETING * mixerMs(ms)
  return {
    mixerPeople,
    largestMeeting: tooSlow || mixerPeople < 2 ? 0 : Math.min(mixerPeople, capacity),
    limitedBy: tooSlow ?? (capacity < mixerPeople ? 'capacity' : 'mixer'),
    delayMs: threeDigits(batchMs + OVERLAP_MS + ms.encrypt + mixing + ms.decrypt),
  }
}
