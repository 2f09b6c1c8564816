import {
  type KeyBundle,
  type ClientMessage,
  DismissReason,
  dismissalTranscript,
  handoverTranscript,
  type Invite,
  type KeyDelivery,
  LIMITS,
  type OfType,
  packPadded,
  type Removal,
  type RosterEntry,
  type ServerMessage,
  type Settings,
  type Snapshot,
  type AnnouncedLimits,
  TokenBucket,
  type Welcome,
} from '@sotto/protocol'
import { createKnock, openWelcome, type OwnKnock, type WelcomeMessage } from '../admission.ts'
import type { Authority } from '../authority.ts'
import { equalBytes, type Signer } from '../crypto.ts'
import { sealTo } from '../hpke.ts'
import { PairChannel } from '../pair-channel.ts'
import { SnapshotChannel } from '../snapshot-channel.ts'
import { Chat } from './chat.ts'
import { Directory } from './directory.ts'
import { Evidence, type PreparedHandover } from './evidence.ts'
import { Freshness } from './freshness.ts'
import { Signal } from './signal.ts'

/** The server asks for knocks and handovers, each of which costs a key exchange. This client's own clock limits them. */
const HANDSHAKES = { perSecond: 2, burstSeconds: 8 }

/** An epoch's secrets, with the code that people compare. */
export interface HeldKeys extends KeyDelivery {
  securityCode: string
  session: Uint8Array
}

export interface MemberOptions {
  invite: Invite
  signer: Signer
  authority: Authority
  name: string
  bot: boolean
  /** From a guest's record. */
  evidence: string | undefined
  muted: () => boolean
  /** The removals in this person's own ledger, for those keys that `lacks` picks. No snapshot of them may have come back. */
  ownRemovals: (lacks: (key: string) => boolean) => Removal[]
  mayJoin: (session: Uint8Array) => boolean
  now: () => number
  send: (message: ClientMessage) => void
  on: {
    welcomed(settings: Settings): void
    /** With the keys under which it opened. They are the newest that this member has. */
    snapshot(snapshot: Snapshot, keys: HeldKeys, pair: PairChannel): void
  }
}

export type MemberInput = OfType<ServerMessage, 'greet' | 'ask-handover' | 'welcome' | 'keys' | 'snapshot'>

interface Admission {
  welcome: Welcome
  leaderKey: Uint8Array
  knockHash: Uint8Array
  pair: PairChannel
  freshness: Freshness
  /** The least that the next snapshot may have, and the last one's. */
  nextCounter: number
  lastCounter?: number
  epoch?: { keys: HeldKeys; snapshots: SnapshotChannel }
}

interface PendingKnock extends OwnKnock, PreparedHandover {
  sentAt: number
  /** The session of a snapshot that has come since. The knock does not offer what that said. */
  outdatedBy?: Uint8Array
}

/** One person's side of the session, the host's included: it knocks, takes keys, reports, and reads snapshots. */
export class Member {
  readonly directory = new Directory()
  readonly chat = new Chat(this.directory)
  readonly hand = new Signal()
  readonly help = new Signal()
  readonly evidence: Evidence
  limits: AnnouncedLimits = LIMITS
  /** For private lines, once they have been on. */
  card: KeyBundle | undefined
  /** From the last snapshot. */
  seen: { session: Uint8Array; keys: HeldKeys } | undefined
  /** This person's number on the roster, and what the last snapshot said about them. */
  member: number | undefined
  row: RosterEntry | undefined
  readonly #options: MemberOptions
  readonly #handshakes = new TokenBucket(HANDSHAKES.perSecond, HANDSHAKES.burstSeconds)
  #knock: PendingKnock | undefined
  #lastKnockHash: Uint8Array | undefined
  #admission: Admission | undefined
  /** The admission of a connection that was lost. */
  #suspended: Admission | undefined

  constructor(options: MemberOptions) {
    this.#options = options
    this.evidence = new Evidence(options.evidence)
  }

  /** What the last welcome gave, while its connection lasts. */
  get admission(): Pick<Admission, 'welcome' | 'leaderKey' | 'pair' | 'freshness'> | undefined {
    return this.#admission
  }

  /** Takes one message at a time. False means that it was forged, stale or out of place, and changed nothing. */
  async receive(message: MemberInput): Promise<boolean> {
    switch (message.type) {
      case 'greet':
        return this.#knockWith(message.nonce)
      case 'ask-handover':
        return this.#handOver(message)
      case 'welcome':
        return this.#takeWelcome(message)
      case 'keys':
        return this.#takeKeys(message.body)
      case 'snapshot':
        return this.#takeSnapshot(message.body)
    }
  }

  /** Sends a status, if this person is in. */
  report(): void {
    if (!this.#admission) return
    const { pair, freshness } = this.#admission
    const chat = this.chat.nextPiece()
    const card = this.directory.linesOn && !chat ? this.card : undefined
    const status = { muted: this.#options.muted(), hand: this.hand.value, help: this.help.value, chat, card }
    this.#options.send({ type: 'status', body: pair.sealStatus(status) })
    freshness.sent(pair.counter, this.#options.now())
  }

  isOwnKnock(hash: Uint8Array): boolean {
    return this.#lastKnockHash !== undefined && equalBytes(hash, this.#lastKnockHash)
  }

  /** Whether a leader has signed this dismissal, for this person and this visit. */
  isDismissedBy({ reason, signed }: OfType<ServerMessage, 'closed'>): boolean {
    const { authority, invite } = this.#options
    const dismissal = DismissReason.safeParse(reason).data
    const admitted = reason === 'removed' ? (this.#admission ?? this.#suspended)?.knockHash : undefined
    return [this.#lastKnockHash, admitted].some(
      (hash) =>
        dismissal &&
        signed &&
        hash &&
        authority.isLeadersWord(signed, dismissalTranscript(invite.meeting, dismissal, hash)),
    )
  }

  /** For a leader who steps down: the last knock does not offer what they have decided since. */
  withdrawKnock(): void {
    this.#knock = undefined
  }

  /** After a lost connection, nothing is believed until the next welcome, or until the seat is restored. */
  disconnect(): void {
    this.evidence.interrupt()
    this.#suspended = this.#admission ?? this.#suspended
    this.#knock = this.#admission = undefined
  }

  /**
   * Goes on with the last admission, once the server has shown the last snapshot, which may be one that this person has
   * seen. That is no more than a server could bring about by keeping the connection open.
   */
  restore(): boolean {
    const suspended = this.#suspended
    if (this.#admission || suspended?.lastCounter === undefined) return false
    this.#admission = { ...suspended, nextCounter: suspended.lastCounter }
    this.#suspended = undefined
    return true
  }

  async #knockWith(nonce: Uint8Array): Promise<boolean> {
    const { invite, signer, authority, name, bot, now, send } = this.#options
    if (!this.#handshakes.take(now())) return false
    for (const removal of this.#options.ownRemovals((key) => !this.evidence.hasRemoval(key)))
      this.evidence.keep(removal)
    const { membership, offer, ...prepared } = this.evidence.prepare(
      this.limits.messageBytes ?? LIMITS.messageBytes,
      now(),
    )
    const charter = authority.credentials?.charter
    const knock = await createKnock(invite, nonce, signer, { name, bot, charter, membership, offer })
    this.#knock = { ...knock, ...prepared, sentAt: now() }
    this.#lastKnockHash = knock.hash
    send({ type: 'knock', body: knock.body })
    return true
  }

  async #handOver({ hpkeKey, signed }: OfType<MemberInput, 'ask-handover'>): Promise<boolean> {
    const { invite, authority, now, send } = this.#options
    const knock = this.#knock
    const asked = knock && handoverTranscript(invite.meeting, knock.hash, hpkeKey)
    if (!asked || !authority.isLeadersWord(signed, asked) || !this.#handshakes.take(now())) return false
    const sealed = await sealTo(hpkeKey, asked, packPadded(knock.handover, knock.size))
    if (sealed) send({ type: 'handover', ...sealed })
    return sealed !== undefined
  }

  async #takeWelcome(message: WelcomeMessage): Promise<boolean> {
    const { authority, now, on } = this.#options
    const knock = this.#knock
    const welcome = knock && (await openWelcome(knock, message))
    if (!welcome || !authority.accept(welcome) || !authority.mayLead(message.leaderKey)) return false
    if (knock.outdatedBy && !equalBytes(knock.outdatedBy, welcome.session)) return false
    if (knock !== this.#knock || !this.#options.mayJoin(welcome.session)) return false
    const before = (this.#admission ?? this.#suspended)?.welcome.session
    if (!before || !equalBytes(before, welcome.session)) {
      this.chat.beginSession()
      this.directory.beginSession()
    }
    this.#knock = this.#suspended = undefined
    this.evidence.takeWelcome(welcome)
    this.hand.forgetShown()
    this.help.forgetShown()
    this.#admission = {
      welcome,
      leaderKey: message.leaderKey,
      knockHash: knock.hash,
      pair: new PairChannel(welcome.pairKey),
      // A newcomer may have waited at the door for long, and has seen nothing that could be out of date.
      freshness: new Freshness(this.seen ? knock.sentAt : now()),
      nextCounter: welcome.counter + 1,
    }
    on.welcomed(welcome.charter.settings)
    return true
  }

  #takeKeys(body: Uint8Array): boolean {
    const admission = this.#admission
    const keys = admission?.pair.openKeys(body)
    if (!admission || !keys) return false
    // A leader that has reconnected sends the keys again, in case they were lost.
    const { welcome, leaderKey, epoch } = admission
    if (epoch && keys.generation <= epoch.keys.generation) return keys.generation === epoch.keys.generation
    const { meeting } = this.#options.invite
    const context = { meeting, settings: welcome.charter.settings, session: welcome.session, leaderKey }
    const snapshots = new SnapshotChannel(context, keys)
    admission.epoch = {
      keys: { ...keys, securityCode: snapshots.securityCode, session: welcome.session },
      snapshots,
    }
    this.chat.takeKey(keys.chat)
    return true
  }

  #takeSnapshot(body: Uint8Array): boolean {
    const admission = this.#admission
    const { authority, now, on } = this.#options
    if (!admission?.epoch || !authority.mayLead(admission.leaderKey)) return false
    const { welcome, pair, freshness } = admission
    const { keys, snapshots } = admission.epoch
    const { snapshot, signed } = snapshots.open(body) ?? {}
    if (!snapshot || !signed || snapshot.counter < admission.nextCounter) return false
    admission.lastCounter = snapshot.counter
    admission.nextCounter = snapshot.counter + 1
    if (this.#knock) this.#knock.outdatedBy = welcome.session
    this.evidence.takeSnapshot(signed, snapshot, welcome.charter.meetingKey, now())
    this.directory.update(snapshot)
    this.member = welcome.member
    this.row = this.directory.rows.find(({ member }) => member === welcome.member)
    if (this.row) freshness.echoed(this.row.echo)
    for (const note of snapshot.notes) if (note.type === 'charter') authority.amend(note.charter)
    this.chat.read(snapshot, welcome.member, pair)
    this.seen = { session: welcome.session, keys }
    this.hand.follow(this.row?.hand ?? false)
    this.help.follow(this.row?.help ?? false)
    on.snapshot(snapshot, keys, pair)
    return true
  }
}
