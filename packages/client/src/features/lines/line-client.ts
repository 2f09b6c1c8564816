import { randomBytes } from '@noble/curves/utils.js'
import {
  type ClientMessage,
  DIAL_BYTES,
  dialIntervalMs,
  type KeyBundle,
  MAX_MAILBOXES,
  type OfType,
  roundMsOf,
  type ServerMessage,
  Signer,
  type Snapshot,
  type Status,
} from '@sotto/protocol'
import { deriveKey } from '../../crypto/kdf.ts'
import type { LeaderContext } from '../../session/leader/leader-feature.ts'
import type { Feature } from '../../session/visit/feature.ts'
import { remoteJobs } from '../crypto-worker.ts'
import type { FeatureContext } from '../feature-context.ts'
import { ContactDirectory } from './contact-directory.ts'
import { signKeyBundle } from './contact.ts'
import { DialCipher } from './dial-cipher.ts'
import { type Call, CallSignalling } from './call-signalling.ts'
import type { LineJobs } from './line-jobs.ts'
import { LineLeader } from './line-leader.ts'
import { describeCall, describeCaller, type LinesView } from './lines-view.ts'
import { BURST_ROUNDS, MailboxSubscription } from './mailbox-subscription.ts'
import { LINE_FORMAT, type LineCommand } from './media/line-commands.ts'
import { WorkRateLimiter } from './media/work-rate-limiter.ts'

/** After this long without a snapshot, the leader counts as absent. */
const LEADER_SILENT_MS = 2000

/**
 * A member's side of private lines. It joins call signalling, the mailbox and the line's audio. A dial message is
 * shown by the next snapshot and never causes a redraw, which could delay a reply and so reveal a call.
 */
export class LineClient implements Feature {
  readonly routes = {
    'line-round': 'member',
    'line-dials': 'member',
    'line-query-request': 'member',
    'line-refused': 'leader',
  } as const
  readonly contacts: ContactDirectory
  /** The line's own mute, which nobody else is told of. */
  muted = false
  readonly #context: FeatureContext
  readonly #toLine: (command: LineCommand) => void
  /** These outlast a connection, because the server can break one at will. */
  readonly #limiters = {
    rounds: new WorkRateLimiter(),
    keys: new WorkRateLimiter(),
    dials: new WorkRateLimiter(),
  }
  /** Made when lines are first turned on. */
  #own: { keyBundle: KeyBundle; signalling: CallSignalling; cipher: DialCipher } | undefined
  #ready: Promise<void> | undefined
  #subscription: MailboxSubscription | undefined
  /** The last call whose peer's long-term key has appeared in the view. Any other call sends silence. */
  #shown: Call | undefined
  /** What the line's audio was last told. */
  #audio: { call: Call | undefined; muted: boolean } = { call: undefined, muted: false }
  #decrypting = Promise.resolve()
  #queuedDials = 0
  #snapshotAt = 0

  constructor(context: FeatureContext) {
    this.#context = context
    this.#toLine = context.audio.attachSideStream(LINE_FORMAT)
    this.contacts = new ContactDirectory(context.member.directory)
  }

  get me(): number | undefined {
    return this.#context.member.member
  }

  get signalling(): CallSignalling | undefined {
    return this.#own?.signalling
  }

  get view(): LinesView {
    const { signalling, contacts, muted } = this
    const { seat, contactKey } = this.#context
    const round = this.#subscription?.current
    const reachable = round?.seats.includes(seat()) && contacts.contactOf(this.me ?? 0)
    const hearsPeer = this.#peerSeat !== undefined && round?.readSeat === this.#peerSeat
    return {
      on: contacts.linesOn,
      service: round && reachable ? { method: round.method, mailboxes: round.seats.length } : undefined,
      incoming: signalling?.ringing.map(describeCaller) ?? [],
      missed: signalling?.missed.view ?? [],
      call: signalling && describeCall(signalling, { ownKey: contactKey.publicKey, hearsPeer, muted }),
    }
  }

  get takesMicrophone(): boolean {
    return this.signalling?.call !== undefined
  }

  get statusFields(): Partial<Status> {
    return { keyBundle: this.contacts.linesOn ? this.#own?.keyBundle : undefined }
  }

  createLeader(context: LeaderContext): LineLeader {
    return new LineLeader(context)
  }

  receive(message: OfType<ServerMessage, 'line-round' | 'line-dials' | 'line-query-request'>): boolean {
    const subscription = this.#subscription
    if (!subscription) return false
    if (message.type === 'line-round') return subscription.handleRound(message)
    if (message.type === 'line-query-request') return subscription.handleQueryRequest(message)
    return this.#receiveDials(message.dials, subscription.next?.seats.length ?? 0)
  }

  readSnapshot(snapshot: Snapshot): void {
    this.contacts.update(snapshot)
    this.#snapshotAt = this.#context.now()
  }

  afterSnapshot(): void {
    const { audio, cryptoWorker, send, track } = this.#context
    if (!cryptoWorker || !audio.carriesSideStream) return
    const on = this.contacts.linesOn
    if (on) track((this.#ready ??= this.#createKeys()))
    else this.signalling?.turnOff()
    this.showPeerKey()
    this.#updateAudio()
    if (on === (this.#subscription !== undefined)) return
    if (on) this.#subscribe(remoteJobs<LineJobs>('lines', cryptoWorker))
    else this.disconnect()
    send({ type: 'line-subscribe', on })
  }

  /** A call outlasts the connection, and goes on from the new seat. */
  disconnect(): void {
    this.#subscription?.close()
    this.#subscription = undefined
  }

  mute(): void {
    this.muted = true
    this.#updateAudio()
  }

  /** Applies a change to the call: to the meeting's microphone first, then the line, then the view. */
  update(): void {
    this.#context.applyMicrophone()
    this.#updateAudio()
    this.#context.redraw()
  }

  /** Puts the peer's newly verified key into the view, and only then lets this person's voice go to them. */
  showPeerKey(): void {
    const call = this.signalling?.live
    if (!call?.handshake.peerKey || call === this.#shown) return
    this.update()
    this.#shown = call
    this.#updateAudio()
  }

  get #peerSeat(): number | undefined {
    return this.signalling?.live?.lastDial.seat
  }

  /** A leader who has left stays on the roster, since nobody sends a new one. */
  #isPresent(member: number): boolean {
    const { member: own, now } = this.#context
    const entry = own.directory.roster.find((one) => one.member === member)
    return entry !== undefined && !(entry.leader && now() - this.#snapshotAt > LEADER_SILENT_MS)
  }

  #updateAudio(): void {
    const live = this.signalling?.live
    const call = live?.handshake.key && live
    const muted = this.muted || (call !== undefined && call !== this.#shown)
    const before = this.#audio
    if (before.call && call !== before.call) this.#toLine({ type: 'call', keys: undefined, muted })
    if (call !== before.call || muted !== before.muted) {
      const keyOf = (caller: boolean): Uint8Array => deriveKey(call!.handshake.key!, 'line key', caller)
      const keys = call && { send: keyOf(call.outgoing), receive: keyOf(!call.outgoing) }
      this.#toLine({ type: 'call', keys, muted })
      this.#audio = { call, muted }
    }
    this.#subscription?.followPeer()
  }

  async #createKeys(): Promise<void> {
    const { meeting, name, contactKey, now, track } = this.#context
    const visitKey = new Signer(randomBytes(32))
    const cipher = await DialCipher.create(meeting)
    const keyBundle = signKeyBundle(visitKey, meeting, name, cipher.publicKey)
    const signalling = new CallSignalling({
      meeting,
      name,
      longTermKey: contactKey,
      visitKey,
      keyBundle,
      now,
      contactOf: (member) => this.contacts.contactOf(member),
      isPresent: (member) => this.#isPresent(member),
      track: (step) => track(step.then(() => this.#updateAudio())),
      connectsLate: () => (this.muted = true),
    })
    this.#own = { keyBundle, signalling, cipher }
  }

  #subscribe(jobs: LineJobs): void {
    this.#subscription = new MailboxSubscription({
      ...this.#context,
      jobs,
      limiters: this.#limiters,
      ready: this.#ready!,
      toLine: this.#toLine,
      peerSeat: () => this.#peerSeat,
      nextDial: () => this.#nextDial(),
      replied: () => this.#updateAudio(),
      // While the leader is away, there are no snapshots to show the key.
      dialled: () => this.showPeerKey(),
    })
  }

  async #nextDial(): Promise<ClientMessage> {
    await this.#ready
    const { signalling, cipher } = this.#own!
    return { type: 'line-dial', body: await cipher.seal(signalling.nextDial(this.me!, this.#context.seat())) }
  }

  /** A device that cannot keep up skips some dial messages. Their senders repeat them. */
  #receiveDials(sealed: Uint8Array, mailboxes: number): boolean {
    const count = sealed.length / DIAL_BYTES
    if (!this.#own || this.#queuedDials + count > MAX_MAILBOXES) return false
    const [costMs, burstMs] = [count * dialIntervalMs(mailboxes), BURST_ROUNDS * roundMsOf(mailboxes)]
    if (!this.#limiters.dials.allows(this.#context.now(), costMs, burstMs)) return false
    const { cipher, signalling } = this.#own
    this.#queuedDials += count
    this.#decrypting = this.#decrypting.then(async () => {
      for (const dial of await cipher.open(sealed)) if (this.#subscription) signalling.receive(dial)
      this.#queuedDials -= count
      this.#updateAudio()
    })
    this.#context.track(this.#decrypting)
    return true
  }
}
