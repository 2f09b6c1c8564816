import { equalBytes, hexToBytes } from '@noble/curves/utils.js'
import {
  type AnnouncedLimits,
  type ClientMessage,
  dismissalTranscript,
  DismissReason,
  handoverTranscript,
  type Invite,
  type KeyDelivery,
  LIMITS,
  membershipTranscript,
  type OfType,
  packPadded,
  type Removal,
  type RosterEntry,
  type ServerMessage,
  type Settings,
  type Signer,
  type Snapshot,
  type Status,
  TokenBucket,
  verify,
  type Welcome,
} from '@sotto/protocol'
import { sealTo } from '../../crypto/hpke.ts'
import { createKnock, openWelcome, type OwnKnock, type WelcomeMessage } from '../join-handshake.ts'
import { nameHashOf } from '../leader-state.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import { PairChannel } from '../pair-channel.ts'
import { SnapshotChannel } from '../snapshot-channel.ts'
import { HandOrHelpRequest } from './hand-or-help-request.ts'
import { ChatClient } from './chat-client.ts'
import { HandoverEvidence, type PreparedHandover } from './handover-evidence.ts'
import { MemberDirectory } from './member-directory.ts'
import { SnapshotFreshness } from './snapshot-freshness.ts'

/** Each knock and handover costs a key exchange. Without a limit, a server could ask for any number. */
const HANDSHAKES = { perSecond: 2, burstSeconds: 8 }

/** A generation's secrets, with their session and the code that people compare. */
export interface HeldKeys extends KeyDelivery {
  securityCode: string
  session: Uint8Array
}

export interface MemberOptions {
  invite: Invite
  signer: Signer
  trust: LeaderTrust
  name: string
  bot: boolean
  /** The packed `HandoverEvidence` from a guest's record. */
  evidence: string | undefined
  muted: () => boolean
  featureFields: () => Partial<Status>
  /** Signs the removals in this client's own leader state. A server may have dropped their snapshots. */
  ownRemovals: (lacks: (key: string) => boolean) => Removal[]
  mayJoin: (session: Uint8Array) => boolean
  now: () => number
  send: (message: ClientMessage) => void
  on: {
    welcomed(settings: Settings): void
    /** `keys` are those under which the snapshot opened, and the newest that this member has. */
    snapshot(snapshot: Snapshot, keys: HeldKeys, pair: PairChannel): void
  }
}

export type MemberInput = OfType<
  ServerMessage,
  'knock-request' | 'handover-request' | 'welcome' | 'epoch-keys' | 'snapshot'
>

interface AdmissionState {
  welcome: Welcome
  leaderKey: Uint8Array
  knockHash: Uint8Array
  pair: PairChannel
  freshness: SnapshotFreshness
  /** The lowest counter that the next snapshot may have, which stops replays, and the last one's counter. */
  nextCounter: number
  lastCounter?: number
  epoch?: { keys: HeldKeys; snapshots: SnapshotChannel }
}

interface PendingKnock extends OwnKnock, PreparedHandover {
  sentAt: number
  /** The session of a snapshot that arrived after this knock, and is thus missing from its offer. */
  outdatedBy?: Uint8Array
}

/** One person's side of the session, the host's too. It knocks, sends statuses and reads snapshots. */
export class Member {
  readonly directory = new MemberDirectory()
  readonly chat = new ChatClient(this.directory)
  readonly hand = new HandOrHelpRequest()
  readonly help = new HandOrHelpRequest()
  readonly evidence: HandoverEvidence
  limits: AnnouncedLimits = LIMITS
  lastSnapshot: ({ session: Uint8Array; keys: HeldKeys } & Pick<Snapshot, 'safeFrom' | 'leaving'>) | undefined
  /** This person's number on the roster, and what the last snapshot said about them. */
  member: number | undefined
  rosterEntry: RosterEntry | undefined
  readonly #options: MemberOptions
  readonly #handshakes = new TokenBucket(HANDSHAKES.perSecond, HANDSHAKES.burstSeconds)
  #knock: PendingKnock | undefined
  #lastKnockHash: Uint8Array | undefined
  #admission: AdmissionState | undefined
  /** The admission of a connection that was lost. */
  #suspended: AdmissionState | undefined

  constructor(options: MemberOptions) {
    this.#options = options
    this.evidence = new HandoverEvidence(options.evidence)
  }

  /** As this person's memberships have it. */
  get nameHash(): Uint8Array {
    const { signer, name, bot } = this.#options
    return hexToBytes(nameHashOf({ signingKey: signer.publicKey, name, bot }))
  }

  /** What the last welcome gave, for as long as its connection lasts. */
  get admission(): Pick<AdmissionState, 'welcome' | 'leaderKey' | 'pair' | 'freshness'> | undefined {
    return this.#admission
  }

  /** Await each call before the next. False means that a forged, stale or unexpected message was ignored. */
  async receive(message: MemberInput): Promise<boolean> {
    switch (message.type) {
      case 'knock-request':
        return this.#sendKnock(message.nonce)
      case 'handover-request':
        return this.#sendHandover(message)
      case 'welcome':
        return this.#handleWelcome(message)
      case 'epoch-keys':
        return this.#handleKeys(message.body)
      case 'snapshot':
        return this.#handleSnapshot(message.body)
    }
  }

  sendStatus(): void {
    if (!this.#admission) return
    const { pair, freshness } = this.#admission
    const chat = this.chat.nextPiece()
    const status = {
      muted: this.#options.muted(),
      hand: this.hand.value,
      help: this.help.value,
      chat,
      ...(chat ? {} : this.#options.featureFields()),
    }
    this.#options.send({ type: 'status', body: pair.sealStatus(status) })
    freshness.statusSent(pair.counter, this.#options.now())
  }

  isOwnKnock(hash: Uint8Array): boolean {
    return this.#lastKnockHash !== undefined && equalBytes(hash, this.#lastKnockHash)
  }

  /** Whether a leader signed this dismissal for this person's knock. A server cannot fake or replay one. */
  isDismissedBy({ reason, signed }: OfType<ServerMessage, 'closed'>): boolean {
    const { trust, invite } = this.#options
    const dismissal = DismissReason.safeParse(reason).data
    if (!dismissal || !signed) return false
    const admitted = reason === 'removed' ? (this.#admission ?? this.#suspended)?.knockHash : undefined
    return [this.#lastKnockHash, admitted].some(
      (hash) => hash && trust.isSignedByLeader(signed, dismissalTranscript(invite.meeting, dismissal, hash)),
    )
  }

  /** For a leader who steps down. Their last knock does not offer what they have decided since. */
  withdrawKnock(): void {
    this.#knock = undefined
  }

  /** After this, nothing is accepted until the next welcome, or until the seat is restored. */
  disconnect(): void {
    this.evidence.disconnect()
    this.#suspended = this.#admission ?? this.#suspended
    this.#knock = this.#admission = undefined
  }

  /**
   * Resumes the last admission when the server has kept the seat. The server then repeats the last snapshot,
   * so that one is accepted again. A cheating server gains nothing that it would not by keeping the
   * connection open.
   */
  restore(): boolean {
    const suspended = this.#suspended
    if (this.#admission || suspended?.lastCounter === undefined) return false
    this.#admission = { ...suspended, nextCounter: suspended.lastCounter }
    this.#suspended = undefined
    return true
  }

  async #sendKnock(nonce: Uint8Array): Promise<boolean> {
    const { invite, signer, trust, name, bot, now, send } = this.#options
    if (!this.#handshakes.take(now())) return false
    for (const removal of this.#options.ownRemovals((key) => !this.evidence.hasRemoval(key)))
      this.evidence.addRemoval(removal)
    const { messageBytes = LIMITS.messageBytes } = this.limits
    const { membership, offer, ...prepared } = this.evidence.prepare(messageBytes, now())
    const charter = trust.credentials?.charter
    const knock = await createKnock(invite, nonce, signer, { name, bot, charter, membership, offer })
    this.#knock = { ...knock, ...prepared, sentAt: now() }
    this.#lastKnockHash = knock.hash
    send({ type: 'knock', body: knock.body })
    return true
  }

  async #sendHandover({ hpkeKey, signed }: OfType<MemberInput, 'handover-request'>): Promise<boolean> {
    const { invite, trust, now, send } = this.#options
    const knock = this.#knock
    const request = knock && handoverTranscript(invite.meeting, knock.hash, hpkeKey)
    if (!request || !trust.isSignedByLeader(signed, request) || !this.#handshakes.take(now())) return false
    const sealed = await sealTo(hpkeKey, request, packPadded(knock.handover, knock.size))
    if (sealed) send({ type: 'handover', ...sealed })
    return sealed !== undefined
  }

  async #handleWelcome(message: WelcomeMessage): Promise<boolean> {
    const { trust, now, on } = this.#options
    const knock = this.#knock
    const welcome = knock && (await openWelcome(knock, message))
    if (!welcome || !trust.acceptCredentials(welcome) || !trust.mayLead(message.leaderKey)) return false
    if (!this.#hasOwnMembership(welcome, message.leaderKey)) return false
    // Otherwise a server could delay a welcome, and move this member to a leader who lacks later decisions.
    if (knock.outdatedBy && !equalBytes(knock.outdatedBy, welcome.session)) return false
    if (knock !== this.#knock || !this.#options.mayJoin(welcome.session)) return false
    const before = (this.#admission ?? this.#suspended)?.welcome.session
    if (!before || !equalBytes(before, welcome.session)) {
      this.chat.beginSession()
      this.directory.beginSession()
    }
    this.#knock = this.#suspended = undefined
    this.evidence.handleWelcome(welcome)
    this.hand.forgetShown()
    this.help.forgetShown()
    this.#admission = {
      welcome,
      leaderKey: message.leaderKey,
      knockHash: knock.hash,
      pair: new PairChannel(welcome.pairKey),
      // A newcomer may have waited long to be admitted, and has seen nothing that could be out of date.
      freshness: new SnapshotFreshness(this.lastSnapshot ? knock.sentAt : now()),
      nextCounter: welcome.counter + 1,
    }
    on.welcomed(welcome.charter.settings)
    return true
  }

  /** Without a true membership, this person could not prove to others which number is theirs. */
  #hasOwnMembership({ session, member, membership }: Welcome, leaderKey: Uint8Array): boolean {
    const { invite, signer } = this.#options
    const signed = membershipTranscript(invite.meeting, membership, signer.publicKey, this.nameHash)
    const isThisOne = membership.member === member && equalBytes(membership.session, session)
    return isThisOne && verify(membership.signature, signed, leaderKey)
  }

  #handleKeys(body: Uint8Array): boolean {
    const admission = this.#admission
    const keys = admission?.pair.openKeys(body)
    if (!admission || !keys) return false
    // A leader that has reconnected sends the same keys again, in case they were lost. Older keys are
    // refused, or a server could replay one that a removed member holds.
    const { welcome, leaderKey, epoch } = admission
    if (epoch && keys.generation <= epoch.keys.generation) return keys.generation === epoch.keys.generation
    const { meeting } = this.#options.invite
    const context = { meeting, settings: welcome.charter.settings, session: welcome.session, leaderKey }
    const snapshots = new SnapshotChannel(context, keys)
    admission.epoch = {
      keys: { ...keys, securityCode: snapshots.securityCode, session: welcome.session },
      snapshots,
    }
    this.chat.handleKey(keys.chat)
    return true
  }

  #handleSnapshot(body: Uint8Array): boolean {
    const admission = this.#admission
    const { trust, now, on } = this.#options
    // The leader is checked for every snapshot, since a co-host may have been revoked or have expired.
    if (!admission?.epoch || !trust.mayLead(admission.leaderKey)) return false
    const { welcome, pair, freshness } = admission
    const { keys, snapshots } = admission.epoch
    const { snapshot, signed } = snapshots.open(body) ?? {}
    if (!snapshot || !signed || snapshot.counter < admission.nextCounter) return false
    admission.lastCounter = snapshot.counter
    admission.nextCounter = snapshot.counter + 1
    if (this.#knock) this.#knock.outdatedBy = welcome.session
    this.evidence.handleSnapshot(signed, snapshot, welcome.charter.meetingKey, now())
    this.directory.update(snapshot)
    this.member = welcome.member
    this.rosterEntry = this.directory.roster.find(({ member }) => member === welcome.member)
    if (this.rosterEntry) freshness.statusEchoed(this.rosterEntry.echo)
    for (const note of snapshot.notes) if (note.type === 'charter') trust.updateCharter(note.charter)
    this.chat.handleSnapshot(snapshot, welcome.member, pair)
    this.lastSnapshot = {
      session: welcome.session,
      keys,
      safeFrom: snapshot.safeFrom,
      leaving: snapshot.leaving,
    }
    this.hand.handleSnapshot(this.rosterEntry?.hand ?? false)
    this.help.handleSnapshot(this.rosterEntry?.help ?? false)
    on.snapshot(snapshot, keys, pair)
    return true
  }
}
