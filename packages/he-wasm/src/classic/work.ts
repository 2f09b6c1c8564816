import type { ClassicName } from '@sotto/protocol'
import type { Circuit } from '../suite.ts'

/**
 * Microseconds that the mixer spends on one participant's tick, from wire bytes to wire bytes, on the reference core:
 * with no masks, with a mute, and with a mute and rooms as a fixed part and a part for each slot.
 */
const MICROS: Record<ClassicName, { plain: number; muted?: number; rooms?: [fixed: number, slot: number] }> =
  {
    'bfv-128-basic': { plain: 0 },
    'bfv-128-ssm': { plain: 0 },
    'bfv-128-brp': { plain: 0 },
    'bfv-256-basic': { plain: 0 },
    'bfv-256-ssm': { plain: 0 },
    'bfv-256-brp': { plain: 0 },
    'ckks-128-basic': { plain: 0 },
    'ckks-128-ssm': { plain: 0 },
    'ckks-128-brp': { plain: 0 },
    'ckks-256-basic': { plain: 0 },
    'ckks-256-ssm': { plain: 0 },
    'ckks-256-brp': { plain: 0 },
  }

/** Endless, if the suite cannot run the circuit. */
export function workMicros(name: ClassicName, { mutes, roomSlots }: Circuit): number {
  const { plain, muted = Infinity, rooms: [fixed, slot] = [Infinity, 0] } = MICROS[name]
  if (roomSlots > 1) return fixed + slot * roomSlots
  return mutes ? muted : plain
}
