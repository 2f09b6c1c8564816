import { suiteOf } from '@sotto/he-wasm'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { DEFAULT_SETTINGS, roomSlotsFor } from '@sotto/protocol'
import { columnsOf } from '../support/records.ts'
import { heldMegabytes } from '../support/resources.ts'
import { median, round } from '../support/statistics.ts'
import { type MeetingShape, MixerHarness, timeTicks } from './mixer-harness.ts'

export type Circuit = Omit<MeetingShape, 'people'>

export const CIRCUITS = {
  noMasks: { settings: { ...DEFAULT_SETTINGS, muteMasks: false }, roomSlots: 1 },
  mute: { settings: DEFAULT_SETTINGS, roomSlots: 1 },
  fourRooms: { settings: DEFAULT_SETTINGS, roomSlots: roomSlotsFor(4) },
  sixteenRooms: { settings: DEFAULT_SETTINGS, roomSlots: roomSlotsFor(16) },
} satisfies Record<string, Circuit>

export const SIZES = [16, 32, 64, 128, 256, 512, 1024, 2048]

export interface Growth {
  tickMs: number[]
  memoryMB: number[]
}

const createEvaluator = await loadEvaluators()

export function kernelHarness(circuit: Circuit, people: number): MixerHarness {
  return new MixerHarness({ ...circuit, people }, createEvaluator(circuit.settings))
}

/** The time of each tick of a short meeting. */
export async function tickTimes(circuit: Circuit, people: number, ticks: number): Promise<number[]> {
  const harness = kernelHarness(circuit, people)
  const times = await timeTicks(harness, ticks)
  harness.close()
  return times
}

/** Searches for the largest meeting whose median tick fits in the batch time, on one CPU core. */
export async function perCore(circuit: Circuit): Promise<number> {
  const { batchMs } = circuit.settings
  // The search only goes down, so it starts high: from the quickest of a few small meetings.
  const small = []
  for (let i = 0; i < 4; i++) small.push(median(await tickTimes(circuit, 64, 25)))
  let people = Math.floor((64 * batchMs) / Math.min(...small))
  for (let ms; (ms = median(await tickTimes(circuit, people, 50))) > batchMs;)
    people = Math.floor((0.99 * people * batchMs) / ms)
  return people
}

/** It leaves out the sizes that the noise does not allow. */
export async function growth(circuit: Circuit): Promise<Growth> {
  const points = []
  const { settings, roomSlots } = circuit
  const most = suiteOf(settings).capacity({ mutes: settings.muteMasks, roomSlots })
  for (const people of SIZES.filter((size) => size <= most)) {
    const before = heldMegabytes()
    const { tickMs, held } = await measure(circuit, people)
    points.push({ tickMs, memoryMB: round(held - before, 1) })
  }
  return columnsOf(points)
}

/** This is a function of its own so that the harness is garbage before the next size is measured. */
async function measure(circuit: Circuit, people: number): Promise<{ tickMs: number; held: number }> {
  const harness = kernelHarness(circuit, people)
  const tickMs = round(median(await timeTicks(harness, 9)))
  const held = heldMegabytes()
  harness.close()
  return { tickMs, held }
}
