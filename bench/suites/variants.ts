import { CommandError } from '@sotto/cli/testing'
import type { Circuit } from '@sotto/he-wasm'
import type { OfflineSettings } from '@sotto/he-wasm/offline'
import {
  CLASSIC_SUITES,
  DEFAULT_SETTINGS,
  ELGAMAL_SUITES,
  roomSlotsFor,
  SECURITY_LEVELS,
  traitsOf,
  withSuite,
} from '@sotto/protocol'

/** A suite, with the masks that it is measured with. */
export interface SuiteVariant {
  name: string
  settings: OfflineSettings
  circuit: Circuit
}

export const ROOMS = 4

const CIRCUITS = {
  basic: { mutes: false, roomSlots: 1 },
  ssm: { mutes: true, roomSlots: 1 },
  brp: { mutes: true, roomSlots: roomSlotsFor(ROOMS) },
} satisfies Record<string, Circuit>

const { sampleRate, batchMs } = DEFAULT_SETTINGS

/** The compact suite runs each of the three circuits, and is named here as the classic ones are. */
const VARIANTS: SuiteVariant[] = [
  ...SECURITY_LEVELS.flatMap((level) =>
    Object.entries(CIRCUITS).map(([feature, circuit]) => ({
      name: `compact-${level}-${feature}`,
      settings: { ...DEFAULT_SETTINGS, level, muteMasks: circuit.mutes },
      circuit,
    })),
  ),
  ...CLASSIC_SUITES.map((name) => ({
    name,
    settings: withSuite(DEFAULT_SETTINGS, name),
    circuit: CIRCUITS[traitsOf(name).feature],
  })),
  ...ELGAMAL_SUITES.map((name) => ({
    name,
    settings: { suite: name, sampleRate, batchMs },
    circuit: CIRCUITS.basic,
  })),
]

/** The variants whose names contain any of the words, or all if there are no words. */
export function variantsMatching(words: string[]): SuiteVariant[] {
  const unknown = words.find((word) => !VARIANTS.some(({ name }) => name.includes(word)))
  if (unknown !== undefined)
    throw new CommandError(
      `No suite has "${unknown}" in its name. They are ${VARIANTS.map(({ name }) => name).join(', ')}.`,
    )
  return VARIANTS.filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)))
}
