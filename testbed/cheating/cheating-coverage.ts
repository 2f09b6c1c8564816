import { type Counts, sorted } from '../simulation/random-meeting.ts'

/** Counts what a run of cheated meetings has exercised. A check that never met its case proves nothing. */
export class CheatingCoverage {
  simulatedMs = 0
  readonly events: Counts = {}
  /** Packets that the server lied about, by the kind of lie. */
  readonly lies: Counts = {}
  /** The same packets, by their kind. */
  readonly liedAbout: Counts = {}
  /** Rewritten packets, by the field that was changed. */
  readonly rewritten: Counts = {}
  /** How often each check met the case that it guards. */
  readonly checked: Counts = {}
  /** Evidence that meetings go on in spite of the lies. */
  readonly progress: Counts = {}

  count(group: 'lies' | 'liedAbout' | 'rewritten' | 'checked' | 'progress', name: string): void {
    this[group][name] = (this[group][name] ?? 0) + 1
  }

  get figures(): object {
    return {
      simulatedMinutes: Math.round(this.simulatedMs / 60_000),
      progress: sorted(this.progress),
      checked: sorted(this.checked),
      events: sorted(this.events),
      lies: sorted(this.lies),
      liedAbout: sorted(this.liedAbout),
      fieldsRewritten: Object.keys(this.rewritten).length,
    }
  }
}
