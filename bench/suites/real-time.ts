// Derives a meeting's size and delay from the times of a suite's steps. The network is left out.
import { OVERLAP_MS } from '@sotto/protocol'
import { threeDigits } from '../support/statistics.ts'
import type { Timings } from './timings.ts'

/** The delay is given for a meeting of this size, as in Hasselquist et al. */
const SMALL_MEETING = 3

export interface RealTime {
  /** How many people one CPU core can mix in one batch time. */
  mixerPeople: number
  /** The same, within the suite's capacity. It is 0 if fewer than two fit, or a member cannot keep up. */
  largestMeeting: number
  limitedBy: 'mixer' | 'capacity' | 'encrypt' | 'decrypt'
  /** From a frame's first sample to the last listener's decryption, if no work has piled up. */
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
