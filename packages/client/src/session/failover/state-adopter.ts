import { bytesToHex, equalBytes, hexToBytes } from '@noble/curves/utils.js'
import {
  type DocumentVersions,
  type Handover,
  isLater,
  LIMITS,
  type LogicalClock,
  membershipTranscript,
  type Removal,
  removalTranscript,
  type SignedSnapshot,
  type Snapshot,
  verify,
} from '@sotto/protocol'
import { DOCUMENT_NAMES, includes, isSameVersion, versionOf, withoutRoomPins } from '../document-versions.ts'
import { mergeLinks } from '../leader-state.ts'
import type { CatchUp } from '../leader/catch-up.ts'
import { openEntryRules, roomsRootOf } from '../leader/entry-rules.ts'
import type { Leader } from '../leader/leader.ts'
import type { OpenedKnock, SealedKnock } from '../leader/waiting-room.ts'
import { revealAllRooms } from '../sealed-rooms.ts'
import { readSignedSnapshot } from '../snapshot-channel.ts'
import { AdoptedRoster, type HasOwnOrder } from './adopted-roster.ts'

/** Time for those who are present to claim their roster entries. */
const AUDIT_AFTER_MS = 1500
/** For each of these, true is the stricter setting. */
const SWITCHES = ['waitingRoom', 'locked', 'muteOnEntry', 'audienceOnEntry'] as const

/** Adopts earlier leaders' decisions that members can prove, and warns the leader if any may be missing or false. */
export class StateAdopter implements CatchUp {
  readonly #leader: Leader
  #adopted: AdoptedRoster | undefined
  /** Snapshots had confirmed this leader's orders up to here when it last lost its connection. */
  #published: LogicalClock = [0, 0]
  #auditAt = Infinity

  constructor(leader: Leader) {
    this.#leader = leader
  }

  reconnected(): void {
    this.#published = this.#leader.options.orderLog.confirmed
  }

  auditIfDue(): void {
    const { options, trust } = this.#leader
    if (options.now() < this.#auditAt) return
    this.#auditAt = Infinity
    options.orderLog.audit({ state: this.#leader.state, coHosts: trust.coHosts })
  }

  inspectKnock(knock: OpenedKnock): boolean {
    const { roster, succession, options } = this.#leader
    const { signingKey, nameHash, membership, offer } = knock
    const record = roster.findRecord(signingKey)
    const isUnseen = membership && succession.isUnseen({ ...membership, clock: [membership.era, 0] })
    const isAdopted = membership && this.#adopted && equalBytes(membership.session, this.#adopted.session)
    const genuine = Boolean(isUnseen || isAdopted) && this.#hasValidMembership(knock)
    // A member who has reloaded has lost their snapshot. Their membership still shows that an era was missed.
    const missed = genuine && isUnseen ? membership : undefined
    if (missed && this.#leaveIfSuperseded(missed.leaderKey, missed.era)) return genuine
    // A stranger or a removed person must not be able to confirm a state as the last.
    if (record?.removed || (!record && !genuine)) return false
    if (missed) succession.noteEra(missed.era)
    // The handover is over, so a snapshot that is still unseen was too large to send, or was not adopted.
    if (offer?.snapshot && succession.isUnseen(offer.snapshot)) succession.warnings.add('handover')
    if (offer?.snapshot && !options.isOwnKnock(knock.knockHash)) succession.confirm(offer.snapshot)
    // Someone unknown enters only if the snapshot was the last. A later one might have removed them.
    if (genuine && (record || succession.confirmed)) this.#adopted?.claim(signingKey, nameHash, membership!)
    return genuine
  }

  adopt({ snapshot, current, removals }: Handover, sealed: SealedKnock): void {
    const { admissions, roster, succession, keyRotation, options } = this.#leader
    const knock = admissions.waitingRoom.open(sealed, admissions.links)
    const fromMember = knock !== undefined && roster.findRecord(knock.signingKey) !== undefined
    const { era } = succession
    const adopted = snapshot !== undefined && this.#adoptSnapshot(snapshot, current, fromMember)
    for (const removal of removals) this.#adoptRemoval(removal)
    this.#auditAt = Math.min(this.#auditAt, options.now() + AUDIT_AFTER_MS)
    // Whoever enters from here on must not get the key of an epoch whose masks were made for the old rooms.
    if (adopted) keyRotation.rotate({ renewable: false })
    if (succession.era !== era) options.send({ type: 'era-set', era: succession.era })
    admissions.reconsiderWaiting()
    this.#leader.reconcile()
  }

  #adoptRemoval({ key, era, leaderKey, signature }: Removal): void {
    const { roster, succession, trust } = this.#leader
    const { meeting, ownKey, initialState } = this.#leader.options
    const signingKey = bytesToHex(key)
    if (era <= (initialState.endedEra ?? 0) || roster.findRecord(key)?.removed) return
    if (!trust.isListed(leaderKey) || !verify(signature, removalTranscript(meeting, key, era), leaderKey))
      return
    // A late removal is still carried out. Otherwise a server could keep a removed member in by delaying it.
    if (!succession.inAdoptionWindow || !trust.mayLead(leaderKey)) succession.warnings.add('handover')
    // Only the host can revoke a co-host. So one is removed only if the host both signed this and leads.
    const fromOwnMeetingKey = trust.meetingKey && equalBytes(leaderKey, trust.meetingKey.publicKey)
    const immune = equalBytes(key, ownKey) || signingKey === trust.hostKey
    if (immune || (trust.coHosts.includes(signingKey) && !fromOwnMeetingKey))
      succession.warnings.add('handover')
    else this.#leader.orders.remove(roster.findRecord(key) ?? roster.addRecord(key, true))
  }

  /** `current` is the sender's word that no snapshot followed this one. Returns whether it was adopted. */
  #adoptSnapshot(signed: SignedSnapshot, current: boolean, fromMember: boolean): boolean {
    const { roster, succession, trust, options } = this.#leader
    const snapshot = readSignedSnapshot(options, signed)
    if (!snapshot || !succession.isUnseen({ ...signed, ...snapshot })) return false
    // Anyone can sign a snapshot, so an untrusted signer's causes a warning only if a member brings it.
    const trusted = trust.mayLead(signed.leaderKey)
    if (trusted ? !succession.inAdoptionWindow : fromMember) succession.warnings.add('handover')
    if (!trusted || this.#leaveIfSuperseded(signed.leaderKey, snapshot.clock[0])) return false

    // A later leader may overrule the orders that this one had published, but not those that it never saw.
    const since: LogicalClock = isLater(snapshot.clock, this.#published) ? this.#published : [0, 0]
    const hasOwnOrder: HasOwnOrder = (key) => options.orderLog.decidedAfter(key, since)
    const isLast =
      current &&
      fromMember &&
      (succession.confirmed || succession.inConfirmationWindow) &&
      isLater(snapshot.clock, succession.start)
    this.#adoptEntryRules(snapshot, hasOwnOrder, isLast)
    // Otherwise a co-host could rearrange the host's meeting at any time, by signing a snapshot of its own.
    if (!succession.inAdoptionWindow) return false

    succession.adopt(snapshot.clock, current)
    if (
      snapshot.privateRooms &&
      !hasOwnOrder('privateRooms') &&
      roster.present.length <= LIMITS.privateRoomsPeople
    )
      this.#leader.breakouts.isPrivate = true
    for (const feature of this.#leader.features) feature.adopt?.(snapshot, hasOwnOrder)
    this.#adopted = new AdoptedRoster(
      this.#leader,
      { ...signed, ...this.#withRooms(snapshot, signed.session) },
      hasOwnOrder,
    )
    for (const { record, membership } of roster.present) {
      const [signingKey, nameHash] = [hexToBytes(record.signingKey), record.nameHash!]
      if (this.#hasValidMembership({ signingKey, nameHash, membership }))
        this.#adopted.claim(signingKey, nameHash, membership!)
    }
    return true
  }

  #withRooms(snapshot: Snapshot, session: Uint8Array): Snapshot {
    if (!snapshot.sealedRooms) return snapshot
    const root = roomsRootOf(this.#leader.options, session, snapshot)
    if (!root) this.#leader.succession.warnings.add('handover')
    return root ? revealAllRooms(snapshot, root) : snapshot
  }

  /**
   * A snapshot proves that a state was once in force, not that it was the last. So unless it `isLast`, it may
   * only make entry stricter, or a member could unlock the meeting with a snapshot from before the lock.
   */
  #adoptEntryRules(snapshot: Snapshot, hasOwnOrder: HasOwnOrder, isLast: boolean): void {
    const { admissions, succession, options } = this.#leader
    const rules = openEntryRules(options, snapshot)
    // Guests who were away have no roster entry, so the snapshot lacks their mutes and rooms.
    if (!rules || rules.away > 0) succession.warnings.add('handover')
    this.#checkDocuments(rules?.versions ?? {})
    if (!rules) return
    const [own, theirs] = [admissions.links, { ...rules, secrets: rules.secrets.map(bytesToHex) }]
    // A link that this leader has just made stays the current one.
    if (succession.inAdoptionWindow)
      admissions.links = hasOwnOrder('link')
        ? mergeLinks({ ...own, replaced: Math.max(own.replaced, theirs.replaced) }, theirs)
        : mergeLinks(theirs, own)
    for (const name of SWITCHES) {
      if (hasOwnOrder(name) || rules[name] === admissions.rules[name]) continue
      if (rules[name] || (isLast && succession.inAdoptionWindow)) admissions.rules[name] = rules[name]
      else succession.warnings.add('handover')
    }
    succession.countChange()
  }

  /** Members cannot hand documents over. A room's pin may have been taken down, or its number given to another room. */
  #checkDocuments(theirs: DocumentVersions): void {
    const { documentVersions: own, succession } = this.#leader
    if (DOCUMENT_NAMES.some((name) => !includes(versionOf(own, name), versionOf(theirs, name))))
      succession.warnings.add('handover')
    if (!succession.inAdoptionWindow || isSameVersion(versionOf(own, 'pins'), versionOf(theirs, 'pins')))
      return
    const safe = withoutRoomPins(this.#leader)
    if (safe === this.#leader) return
    Object.assign(this.#leader, safe)
    succession.warnings.add('handover')
  }

  #hasValidMembership(person: Pick<OpenedKnock, 'signingKey' | 'nameHash' | 'membership'>): boolean {
    const { signingKey, nameHash, membership } = person
    const { meeting, trust } = this.#leader.options
    if (!membership || !trust.mayLead(membership.leaderKey)) return false
    const signed = membershipTranscript(meeting, membership, signingKey, hexToBytes(nameHash))
    return verify(membership.signature, signed, membership.leaderKey)
  }

  /** If this leader's own key has signed in a later era, its owner has moved to another device. */
  #leaveIfSuperseded(leaderKey: Uint8Array, era: number): boolean {
    const { options, succession } = this.#leader
    const superseded = equalBytes(leaderKey, options.signer.publicKey) && succession.isSupersededBy(era)
    if (superseded) options.superseded()
    return superseded
  }
}
