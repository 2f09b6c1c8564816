import type { KeyDelivery } from '@sotto/protocol'
import type { PlaintextPad } from '../../simulation/plaintext-suite.ts'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatingCoverage } from '../cheating-coverage.ts'
import type { Admission, AudioKey, GroundTruth, PublishedSnapshot } from '../ground-truth.ts'

export type Invariant = 'secrecy' | 'freshness' | 'security code' | 'microphone' | 'orders' | 'no crash'

export interface SentFrame {
  key: AudioKey
  samples: Int16Array
  pad: PlaintextPad | undefined
  silent: boolean
}

/** What a check can see of the meeting, and how it reports. */
export interface CheckedMeeting {
  readonly now: number
  readonly people: readonly SimulatedPerson[]
  /** The open tabs whose clients have not been altered. */
  readonly honestTabs: readonly SimulatedTab[]
  readonly truth: GroundTruth
  readonly coverage: CheatingCoverage
  violate(invariant: Invariant, message: string): void
}

/** Checks one guarantee on the honest tabs. */
export abstract class InvariantCheck {
  protected abstract readonly invariant: Invariant
  protected readonly meeting: CheckedMeeting

  constructor(meeting: CheckedMeeting) {
    this.meeting = meeting
  }

  rendered?(tab: SimulatedTab): void
  sent?(tab: SimulatedTab, frame: SentFrame): void
  keyDelivered?(key: AudioKey, admission: Admission, delivery: KeyDelivery): void
  published?(published: PublishedSnapshot): void
  /** Called after each step of virtual time. */
  step?(): void

  /** Records that the check has met a case that it guards. */
  protected count(name: string): void {
    this.meeting.coverage.count('checked', name)
  }

  protected violate(message: string): void {
    this.meeting.violate(this.invariant, message)
  }
}
