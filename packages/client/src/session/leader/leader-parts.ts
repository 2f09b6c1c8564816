import type { Documents, DocumentVersions } from '@sotto/protocol'
import type { ChairSource } from '../chair-source.ts'
import type { LeaderState, MemberRecord } from '../leader-state.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import type { AdmissionControl } from './admission-control.ts'
import type { BreakoutPlan } from './breakout-plan.ts'
import type { JammerSearch } from './jammer-search.ts'
import type { KeyRotation } from './key-rotation.ts'
import type { LeadOffer } from './lead-offer.ts'
import type { FeatureSwitches, LeaderFeature } from './leader-feature.ts'
import type { LeaderOptions } from './leader-options.ts'
import type { RoomKnocks } from './room-knocks.ts'
import type { Roster, SeatedMember } from './roster.ts'
import type { SpeakersList } from './speakers-list.ts'
import type { SuccessionTracker } from './succession-tracker.ts'

/** What a `Leader`'s parts may use of it. Importing the class itself would make a circle. */
export interface LeaderParts {
  readonly options: LeaderOptions
  readonly trust: LeaderTrust
  readonly roster: Roster
  readonly admissions: AdmissionControl
  readonly breakouts: BreakoutPlan
  readonly keyRotation: KeyRotation
  readonly succession: SuccessionTracker
  readonly speakers: SpeakersList
  readonly knocks: RoomKnocks
  readonly leadOffer: LeadOffer
  readonly documents: Documents
  readonly documentVersions: DocumentVersions
  readonly chairSource: ChairSource
  readonly features: readonly LeaderFeature[]
  readonly search: JammerSearch | undefined
  readonly state: LeaderState
  readonly featureSwitches: FeatureSwitches
  readonly away: MemberRecord[]
  isChair(seated: SeatedMember): boolean
  nameOf(record: MemberRecord): string | undefined
}
