import { z } from 'zod'
import { isClassic, type SuiteName, SUITES, traitsOf } from './suites.ts'

export const SAMPLE_RATES = [8000, 16_000, 32_000, 48_000] as const
export const BATCH_TIMES_MS = [10, 20, 30, 40] as const
/** A classic suite's frame costs the same however little it holds, so those suites may use longer batches. */
export const ALL_BATCH_TIMES_MS = [10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150] as const
type BatchMs = (typeof ALL_BATCH_TIMES_MS)[number]
export const SECURITY_LEVELS = [128, 256] as const

/** How far a frame overlaps the next, except in the compact suite. */
export const OVERLAP_MS = 2
/** The slots that a classic frame reserves after its samples: speaker hint, check words and random values. */
const TRAILER_SLOTS = 32

const Choices = z.object({
  suite: z.literal(SUITES),
  level: z.literal(SECURITY_LEVELS),
  sampleRate: z.literal(SAMPLE_RATES),
  batchMs: z.literal(ALL_BATCH_TIMES_MS),
  /** Whether the mixer enforces the host's mutes. If not, a mute is a request that honest clients follow. */
  muteMasks: z.boolean(),
  /** Private lines only, with no common room. The other choices then have no effect on sound. */
  switchboard: z.literal(true).optional(),
})
export type Settings = z.infer<typeof Choices>

/** What the host chooses for a meeting. All of it is public, because the mixer needs it. */
export const Settings = Choices.refine((settings) => settingsProblem(settings) === undefined)

export const DEFAULT_SETTINGS: Settings = {
  suite: 'compact',
  level: 128,
  sampleRate: 16_000,
  batchMs: 40,
  muteMasks: true,
}

export const SWITCHBOARD_SETTINGS: Settings = { ...DEFAULT_SETTINGS, muteMasks: false, switchboard: true }

export function batchTimesFor(choices: Pick<Settings, 'suite' | 'sampleRate'>): readonly BatchMs[] {
  const { suite, sampleRate } = choices
  if (!isClassic(suite)) return BATCH_TIMES_MS
  const room = traitsOf(suite).slots - TRAILER_SLOTS
  return ALL_BATCH_TIMES_MS.filter((ms) => (sampleRate * (ms + OVERLAP_MS)) / 1000 <= room)
}

/** Says why these choices do not go together, or returns undefined if they do. */
export function settingsProblem(settings: Settings): string | undefined {
  const { suite, sampleRate } = settings
  const fitting = withSuite(settings, suite)
  if (settings.switchboard && (suite !== 'compact' || settings.muteMasks))
    return 'A switchboard mixes nothing, so it has the compact suite and no mute masks.'
  if (settings.level !== fitting.level)
    return `The suite ${suite} has a security level of ${fitting.level} bits.`
  if (settings.muteMasks !== fitting.muteMasks)
    return `The suite ${suite} ${fitting.muteMasks ? 'always has' : 'has no'} mute masks.`
  if (settings.batchMs !== fitting.batchMs)
    return `At ${sampleRate} Hz, the suite ${suite} takes batches of at most ${fitting.batchMs} ms.`
  return undefined
}

/** The nearest settings that the suite allows. A classic suite's name fixes its level and its mute masks. */
export function withSuite(settings: Settings, suite: SuiteName): Settings {
  const batchMs = batchTimesFor({ ...settings, suite }).findLast((ms) => ms <= settings.batchMs)!
  if (!isClassic(suite)) return { ...settings, suite, batchMs }
  const { level, feature } = traitsOf(suite)
  return { ...settings, suite, batchMs, level, muteMasks: feature !== 'basic' }
}
