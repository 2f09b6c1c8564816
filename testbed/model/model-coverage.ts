import { type Counts, sorted } from '../simulation/random-meeting.ts'

/** Counts what a run of model-checked meetings has exercised. */
export class ModelCoverage {
  simulatedMs = 0
  framesChecked = 0
  settledChecks = 0
  changesOfLeader = 0
  /** Changes of epoch that a listener went through while a voice had to stay free of gaps. */
  gaplessEpochChanges = 0
  readonly events: Counts = {}
  /** For each reason to stop hearing someone, the longest delay until it took effect. */
  readonly longestLagMs: Record<string, number> = {}

  get figures(): object {
    const { simulatedMs, events, ...counts } = this
    return { simulatedMinutes: Math.round(simulatedMs / 60_000), ...counts, events: sorted(events) }
  }
}
