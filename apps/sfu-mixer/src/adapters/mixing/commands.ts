// Messages between the main thread and a mixing thread. A job is one meeting's evaluator on one thread.
import type { SeatMasks } from '@sotto/he-wasm/mixer'
import type { Settings } from '@sotto/protocol'

export type MaskNumbers = Partial<Record<keyof SeatMasks, number | number[]>>

export type Command =
  | { type: 'measure' }
  | { type: 'open'; settings: Settings }
  | { type: 'mask' | 'keys'; mask: number; bytes: Uint8Array }
  | { type: 'free'; mask: number }
  | { type: 'add'; seat: number; body: Uint8Array; masks: MaskNumbers }
  | { type: 'sum'; roomSlots: number }
  /** Adds the total of all other sums, replies with a body for each listener, and ends the tick. */
  | { type: 'render'; sums: Uint8Array | undefined; listeners: { seat: number; masks: MaskNumbers }[] }
  | { type: 'close' }

export type Reply = { job: number } & (
  | { type: 'measured'; slowness: number }
  | { type: 'sums'; sums: Uint8Array }
  /** The bodies of the next listeners, concatenated. In one tick they all have the same size. */
  | { type: 'bodies'; bodies: Uint8Array; count: number; last: boolean }
)

export function mapMasks<From, To>(
  masks: Partial<Record<keyof SeatMasks, From | readonly From[]>>,
  map: (mask: From) => To,
): Partial<Record<keyof SeatMasks, To | To[]>> {
  const mapped: Partial<Record<keyof SeatMasks, To | To[]>> = {}
  for (const kind of Object.keys(masks) as (keyof SeatMasks)[]) {
    const some = masks[kind]
    if (some !== undefined) mapped[kind] = Array.isArray(some) ? some.map(map) : map(some as From)
  }
  return mapped
}
