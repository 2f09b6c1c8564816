import { bytesToHex, equalBytes, hexToBytes } from '@noble/curves/utils.js'
import {
  type AnnouncedLimits,
  type ClientMessage,
  dismissalTranscript,
  DismissReason,
  DoorNotice,
  doorTranscript,
  handoverTranscript,
  type Invite,
  type KeyDelivery,
  LIMITS,
  membershipTranscript,
  type OfType,
  packPadded,
  type Part,
  PartJoiner,
  type Removal,
  type RosterEntry,
  type ServerMessage,
  type Settings,
  type Signer,
  type Snapshot,
  SnapshotNote,
  type Status,
  TokenBucket,
  verify,
  type Welcome,
} from '@sotto/protocol'
import { sealTo } from '../../crypto/hpke.ts'
import { doorNoticeKeyOf } from '../door-key.ts'
import { createKnock, openWelcome, type OwnKnock, type WelcomeMessage } from '../join-handshake.ts'
import { nameHashOf } from '../leader-state.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import { PairChannel } from '../pair-channel.ts'
import { revealRoomsTo } from '../sealed-rooms.ts'
import { SnapshotChannel } from '../snapshot-channel.ts'
import type { Conversation } from './chat-message.ts'
import type { DirectMessageCipher } from './direct-message-cipher.ts'
import { HandOrHelpRequest } from './hand-or-help-request.ts'
import { ChatClient } from './chat-client.ts'
import { HandoverEvidence, type PreparedHandover } from './handover-evidence.ts'
import { MemberDirectory } from './member-directory.ts'
import { OrderOutbox } from './order-outbox.ts'
import { PostReader } from './post-reader.ts'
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
  cipher: DirectMessageCipher
  conversation: Conversation | undefined
  muted: () => boolean
  featureFields: () => Partial<Status>
  /** Signs the removals in this client's own leader state. A server may have dropped their snapshots. */
  ownRemovals: (lacks: (key: string) => boolean) => Removal[]
  mayJoin: (session: Uint8Array) => boolean
  now: () => number
  date: () => number
  track: (work: Promise<void>) => void
  send: (message: ClientMessage) => void
  on: {
    welcomed(settings: Settings): void
    /** The leader has this person's knock, and has not let them in. */
    waiting(): void
    missedChat(): void
    /** `keys` are those under which the snapshot opened, and the newest that this member has. */
    snapshot(snapshot: Snapshot, keys: HeldKeys, pair: PairChannel): void
  }
}

export type MemberInput = OfType<
  ServerMessage,
  'knock-request' | 'handover-request' | 'door-notice' | 'welcome' | 'epoch-keys' | 'snapshot'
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
  readonly chat: ChatClient
  readonly posts = new PostReader()
  readonly orders: OrderOutbox
  readonly hand = new HandOrHelpRequest()
  readonly help = new HandOrHelpRequest()
  readonly evidence: HandoverEvidence
  limits: AnnouncedLimits = LIMITS
  lastSnapshot: ({ session: Uint8Array; keys: HeldKeys } & Pick<Snapshot, 'safeFrom' | 'leaving'>) | undefined
  /** This person's number on the roster, and what the last snapshot said about them. */
  member: number | undefined
  rosterEntry: RosterEntry | undefined
  doorNotice: DoorNotice['content'] | undefined
  /** A leader was refused only because this device's clock says that their certificate has expired. */
  doubtsClock = false
  /** This leader has published a key under this person's name that is not theirs, and so could read messages to them. */
  hasFalseKey = false
  readonly #parts = new PartJoiner()
  /** The session in which this person last had a snapshot, and whether they have been cut off from it since. */
  #stay: { session: string | undefined; isBroken: boolean }
  #conversation: Conversation | undefined
  readonly #options: MemberOptions
  readonly #handshakes = new TokenBucket(HANDSHAKES.perSecond, HANDSHAKES.burstSeconds)
  readonly #doorNotices = new TokenBucket(HANDSHAKES.perSecond, HANDSHAKES.burstSeconds)
  #knock: PendingKnock | undefined
  #lastKnockHash: Uint8Array | undefined
  #admission: AdmissionState | undefined
  /** The admission of a connection that was lost. */
  #suspended: AdmissionState | undefined

  constructor(options: MemberOptions) {
    this.#options = options
    const { conversation, invite, signer } = options
    this.evidence = new HandoverEvidence(options.evidence)
    this.chat = new ChatClient(this.directory, options, conversation)
    this.orders = new OrderOutbox(invite.meeting, signer)
    this.hand.set(conversation?.hand ?? false)
    this.help.set(conversation?.help ?? false)
    this.#stay = { session: conversation?.session, isBroken: true }
  }

  /** The same object, until something changes. */
  get conversation(): Conversation {
    const { history, outbox } = this.chat.saved
    const [hand, help] = [this.hand.value !== 0, this.help.value !== 0]
    const now: Conversation = { version: 1, session: this.#stay.session, hand, help, history, outbox }
    const isSame = Object.entries(now).every(
      ([key, value]) => this.#conversation?.[key as keyof Conversation] === value,
    )
    return (this.#conversation = isSame ? this.#conversation! : now)
  }

  /** Whether the screen is made from a snapshot of the leader who would get this person's orders. */
  get isUpToDate(): boolean {
    return this.#admission?.lastCounter !== undefined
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
      case 'door-notice':
        return this.#handleDoorNotice(message.body)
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
    const { pair, freshness, knockHash, lastCounter: seen } = this.#admission
    const orders =
      seen === undefined ? undefined : this.orders.nextBatch(knockHash, seen, this.#options.now())
    const chat = orders ? undefined : this.chat.nextPiece()
    const status = {
      muted: this.#options.muted(),
      hand: this.hand.value,
      help: this.help.value,
      seen,
      orders,
      chat,
      ...((orders ?? chat) ? {} : this.#options.featureFields()),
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
    this.#stay.isBroken = true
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
    const knock = await createKnock(invite, nonce, signer, {
      name,
      bot,
      messageKey: this.#options.cipher.publicKey,
      pass: invite.pass,
      charter,
      membership,
      offer,
    })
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

  /** Someone who came by an older link cannot read it, and still learns that they wait. */
  #handleDoorNotice(body: Uint8Array): boolean {
    const { invite, trust, on } = this.#options
    if (!this.#knock || !this.#doorNotices.take(this.#options.now())) return false
    const { content, signed } = doorNoticeKeyOf(invite).open(DoorNotice, body) ?? {}
    const isNewer = content && signed && content.date > (this.doorNotice?.date ?? 0)
    if (isNewer && trust.isSignedByLeader(signed, doorTranscript(invite.meeting, content)))
      this.doorNotice = content
    on.waiting()
    return true
  }

  /** Notes a certificate that has expired by this device's clock, which may be wrong. */
  #mayLead(key: Uint8Array): boolean {
    const { trust } = this.#options
    const mayLead = trust.mayLead(key)
    this.doubtsClock ||= !mayLead && trust.isListed(key)
    return mayLead
  }

  async #handleWelcome(message: WelcomeMessage): Promise<boolean> {
    const { trust, now, on } = this.#options
    const knock = this.#knock
    const welcome = knock && (await openWelcome(knock, message))
    if (!welcome || !trust.acceptCredentials(welcome) || !this.#mayLead(message.leaderKey)) return false
    if (!this.#hasOwnMembership(welcome, message.leaderKey)) return false
    // Otherwise a server could delay a welcome, and move this member to a leader who lacks later decisions.
    if (knock.outdatedBy && !equalBytes(knock.outdatedBy, welcome.session)) return false
    if (knock !== this.#knock || !this.#options.mayJoin(welcome.session)) return false
    const before = (this.#admission ?? this.#suspended)?.welcome.session
    if (!before || !equalBytes(before, welcome.session)) {
      this.chat.beginSession()
      this.directory.beginSession()
      this.hasFalseKey = false
    }
    this.#knock = this.#suspended = this.doorNotice = undefined
    this.doubtsClock = false
    this.orders.abandon()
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
    if (!admission?.epoch || !this.#mayLead(admission.leaderKey)) return false
    const { welcome, pair, freshness } = admission
    const { keys, snapshots } = admission.epoch
    const { snapshot: sealed, signed } = snapshots.open(body) ?? {}
    if (!sealed || !signed || sealed.counter < admission.nextCounter) return false
    const snapshot = this.#withWholeNotes(revealRoomsTo(sealed, welcome.member, pair))
    admission.lastCounter = snapshot.counter
    admission.nextCounter = snapshot.counter + 1
    if (this.#knock) this.#knock.outdatedBy = welcome.session
    this.evidence.handleSnapshot(signed, sealed, welcome.charter.meetingKey, now())
    this.directory.update(snapshot, now())
    this.member = welcome.member
    this.rosterEntry = this.directory.roster.find(({ member }) => member === welcome.member)
    this.hasFalseKey ||= snapshot.notes.some((note) => this.#givesFalseKey(note))
    if (this.rosterEntry) freshness.statusEchoed(this.rosterEntry.echo)
    for (const note of snapshot.notes) if (note.type === 'charter') trust.updateCharter(note.charter)
    this.chat.handleSnapshot(snapshot, welcome.member, pair)
    this.posts.handleSnapshot(snapshot, this.chat.roomKeys)
    this.#readPersonalNotes(snapshot, admission)
    this.#continueStay(admission)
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

  #givesFalseKey(note: SnapshotNote): boolean {
    const published = note.type === 'name' && note.member === this.member && note.messageKey
    return published ? !equalBytes(published, this.#options.cipher.publicKey) : false
  }

  #withWholeNotes(snapshot: Snapshot): Snapshot {
    if (!snapshot.notes.some(({ type }) => type === 'part')) return snapshot
    const notes = snapshot.notes.flatMap((note) => (note.type === 'part' ? this.#joinParts(note.part) : note))
    return { ...snapshot, notes }
  }

  /** A name never comes in parts: its owner could have missed one, and so not see a false key. */
  #joinParts(part: Part): SnapshotNote[] {
    const note = this.#parts.add(SnapshotNote, part)
    return note && note.type !== 'name' ? [note] : []
  }

  #readPersonalNotes({ notes }: Snapshot, { pair, welcome }: AdmissionState): void {
    for (const sealed of notes) {
      const note = sealed.type === 'personal' && pair.openNote(sealed.body)
      if (!note) continue
      if (note.type === 'orders') this.orders.handleAnswer(note)
      else if (note.type === 'missed') this.#options.on.missedChat()
      else this.chat.handlePersonalNote(note, welcome.member)
    }
  }

  /** Within one session, the leader says what was missed. A host with no co-host is the only one who relays chat. */
  #continueStay({ welcome }: AdmissionState): void {
    const { trust, on } = this.#options
    const [before, session] = [this.#stay, bytesToHex(welcome.session)]
    const othersMayHaveLed = !trust.meetingKey || trust.coHosts.length > 0
    if (before.isBroken && (before.session ?? session) !== session && othersMayHaveLed) on.missedChat()
    this.#stay = { session, isBroken: false }
  }
}
