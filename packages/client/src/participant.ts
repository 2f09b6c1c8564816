import { hexToBytes } from '@noble/curves/utils.js'
import {
  type ClientMessage,
  type Invite,
  type Order,
  type ServerRecord,
  Signer,
  t,
  UserError,
} from '@sotto/protocol'
import { Chair } from './chair.ts'
import { readersIn, type Recipient } from './chat-readers.ts'
import type { CryptoWorker } from './features/crypto-worker.ts'
import type { FeatureContext } from './features/feature-context.ts'
import { Features, Lines, type Vote } from './features/features.ts'
import { Host } from './host.ts'
import { AudioController } from './media/audio-controller.ts'
import type { Platform } from './platform.ts'
import { sleepAwareClock } from './runtime/clock.ts'
import { TaskTracker } from './runtime/task-tracker.ts'
import { checkedName } from './session/documents.ts'
import { LeaderElection } from './session/failover/leader-election.ts'
import { LeaderTrust } from './session/leader-trust.ts'
import { carryOut } from './session/leader/carry-out.ts'
import type { Conversation, SharedFile } from './session/member/chat-message.ts'
import { DirectMessageCipher } from './session/member/direct-message-cipher.ts'
import { LeaderLiveness } from './session/member/leader-liveness.ts'
import { type HeldKeys, Member } from './session/member/member.ts'
import { ServerRecordFetcher } from './session/member/server-record-fetcher.ts'
import {
  createGuestRecord,
  type GuestRecord,
  type HostRecord,
  inviteOf,
  withoutFeatureState,
} from './session/records.ts'
import { type Journal, JournalKeeper } from './session/visit/journal.ts'
import { routeMessage } from './session/visit/message-router.ts'
import { type Profile, Visit } from './session/visit/visit.ts'
import type { ConnectionStats } from './transport/connection-monitor.ts'
import { endingFor } from './transport/ending.ts'
import { ServerConnection } from './transport/server-connection.ts'
import { describeMeeting, type MeetingView } from './view.ts'

/** One person in one meeting, from knocking to leaving. The same class runs in a tab and in a bot. */
export class Participant {
  /** How much of what came from the server was thrown away, by cause. It is never reported to anyone. */
  readonly dropped: Record<string, number> = {}
  readonly lines: Lines

  readonly #visit: Visit
  readonly #features: Features
  readonly #host: Host
  readonly #chair: Chair
  readonly #invite: Invite
  readonly #listeners = new Set<() => void>()
  /** Built when it is read, and kept until the next redraw. */
  #view: MeetingView | undefined

  /** A guest who passes their last `guestRecord` is let back in without asking. */
  static join(
    platform: Platform,
    invite: Invite,
    profile: Profile,
    record: GuestRecord = createGuestRecord(),
  ): Participant {
    return new Participant(platform, invite, profile, record)
  }

  /** Opens the meeting of `record`, or resumes it. Pass the latest `hostRecord` the next time. */
  static host(platform: Platform, appUrl: string, profile: Profile, record: HostRecord): Participant {
    return new Participant(platform, inviteOf(record, appUrl), { evenIfEnded: true, ...profile }, record)
  }

  private constructor(
    platform: Platform,
    invite: Invite,
    profile: Profile,
    record: HostRecord | GuestRecord,
  ) {
    const name = checkedName(profile.name)
    this.#invite = invite
    const identity = new Signer(hexToBytes(record.identity))
    const tasks = new TaskTracker((error) => visit.fail(String(error)))
    const elapsed = sleepAwareClock(platform)
    const now = (): number => platform.now()
    const date = (): number => platform.date()
    const send = (message: ClientMessage): void => connection.send(message)
    const track = (work: Promise<void>): void => void tasks.track(work)
    const redraw = (): void => this.#redraw()
    const update = (): void => visit.update()
    const countDropped = (cause: string): void => void (this.dropped[cause] = (this.dropped[cause] ?? 0) + 1)
    const common = { meeting: invite.meeting, identity, now, date, send, track }
    let cryptoWorker: CryptoWorker | undefined

    const trust = new LeaderTrust(invite.meeting, record, date)
    const audio = new AudioController<HeldKeys>(platform, {
      send: (frame) => {
        if (!microphone.checkAbsence({ inContact: false })) connection.transport?.sendFrame(frame)
      },
      sendSide: (frame) => connection.transport?.sendFrame(frame),
      dropped: countDropped,
      rekeyed: update,
      failed: (cause) => visit.fail(cause),
    })
    const journal = new JournalKeeper(profile.journal, date())
    const member: Member = new Member({
      invite,
      signer: identity,
      trust,
      name,
      bot: profile.bot ?? false,
      evidence: 'evidence' in record ? record.evidence : undefined,
      cipher: new DirectMessageCipher(invite.meeting, hexToBytes(record.identity)),
      conversation: profile.conversation,
      muted: () => visit.microphone.muted,
      featureFields: () => Object.assign({}, ...features.all.map(({ statusFields }) => statusFields)),
      ownRemovals: (lacks) => election.signRemovals(lacks),
      mayJoin: (session) => election.mayJoin(session),
      now: elapsed,
      date,
      track,
      send,
      on: {
        welcomed: (settings) => visit.startAudio(settings, false),
        waiting: () => visit.handleWaiting(),
        missedChat: () => journal.noteMissedChat(date()),
        snapshot: (...opened) => visit.handleSnapshot(...opened),
      },
    })
    const featureContext = {
      ...common,
      name,
      contactKey: profile.contactKey ? new Signer(hexToBytes(profile.contactKey)) : identity,
      member,
      audio,
      cryptoWorker: platform.openCryptoWorker && (() => (cryptoWorker ??= platform.openCryptoWorker!())),
      leader: () => election.leader,
      mayLead: (key) => trust.mayLead(key),
      seat: () => visit.seat,
      applyMicrophone: () => microphone.apply(),
      redraw,
    } satisfies FeatureContext
    const features: Features = (this.#features = new Features(featureContext, record))
    const election: LeaderElection = new LeaderElection({
      nextTurn: () => new Promise((resolve) => platform.after(0, resolve)),
      ...common,
      record,
      chosen: profile.evenIfEnded ?? false,
      trust,
      self: member,
      features: features.all,
      changed: update,
      superseded: () => visit.finish(endingFor('replaced')),
      openKeyGenerator: () => platform.openKeyGenerator(),
    })
    const connection: ServerConnection = new ServerConnection(
      platform,
      invite.appUrl,
      {
        // Messages are handled one at a time. One whose connection has been lost by its turn is discarded.
        message: (message, from) =>
          tasks.queue(async () => {
            if (connection.transport === from) await routeMessage(message, visit, features.routes)
          }),
        frame: (frame, side) => {
          // A server can send frames to someone whom it keeps at the door, and whose microphone seems closed.
          microphone.checkAbsence({ inContact: visit.phase === 'joined' })
          audio.receive(frame, side)
          if (!side) microphone.checkOutOfTouch()
        },
        dropped: countDropped,
        recheck: () => visit.handleTimer(() => this.view),
        verifyClose: (closed) => visit.verifyClose(closed),
        interrupted: () => visit.interrupt(),
        ended: (ending, closed) => visit.finish(ending, closed?.notice),
      },
      profile.keepTrying,
    )
    const parts = {
      trust,
      member,
      election,
      liveness: new LeaderLiveness(),
      serverRecords: new ServerRecordFetcher(profile.attended ?? false),
      audio,
      connection,
      features: features.all,
      journal,
      tasks,
      now,
      date,
      elapsed,
      redraw,
      countDropped,
      closeCryptoWorker: () => cryptoWorker?.close(),
    }
    const visit: Visit = (this.#visit = new Visit(parts, { ...profile, name }))
    const microphone = visit.microphoneController
    this.#host = new Host({
      leader: () => election.leader,
      invite,
      now,
      date: () => platform.date(),
      changed: update,
    })
    this.#chair = new Chair({
      give: (order) => this.#give(order),
      view: () => this.view.chair!,
      nextSpeaker: () => this.view.speakersList.queue[0]?.member,
    })
    this.lines = new Lines(features.lines)
    microphone.apply()
  }

  /** Present while this person leads, as the host or as a co-host who has taken over. */
  get host(): Host | undefined {
    return this.#visit.parts.election.leader && this.#host
  }

  /** Present for the host and the co-hosts, whether or not they lead. */
  get chair(): Chair | undefined {
    return this.host ?? (this.view.chair && this.#chair)
  }

  get view(): MeetingView {
    return (this.#view ??= describeMeeting(
      this.#visit,
      this.#features,
      this.linkStats,
      this.host?.view,
      this.#invite,
    ))
  }

  /** `loopMs` is the delay from this person's microphone, through the mixer, to their jitter buffer. */
  get linkStats(): ConnectionStats & { loopMs: number } {
    const { connection, audio, now } = this.#visit.parts
    return { ...connection.monitor.stats(now()), loopMs: audio.loopMs }
  }

  get hostRecord(): HostRecord | undefined {
    const record = this.#record
    return 'meetingKey' in record ? record : undefined
  }

  get guestRecord(): GuestRecord | undefined {
    const record = this.#record
    return 'meetingKey' in record ? undefined : record
  }

  /** The chat, the hand and the call for help. Pass it in the next `Profile`, and a reload loses none of them. */
  get conversation(): Conversation {
    return this.#visit.parts.member.conversation
  }

  /** What the minutes are made from. It is missing until this person has been let in. */
  get journal(): Journal | undefined {
    return this.#visit.parts.journal.journal
  }

  /** Calls back whenever `view` may have changed. Returns a function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  /** Resolves with the first view that passes the test. Rejects if the meeting is over before that. */
  until(test: (view: MeetingView) => unknown): Promise<MeetingView> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        const { view } = this
        if (test(view)) resolve(view)
        else if (view.ending) reject(new Error(view.ending.message))
        else return
        unsubscribe()
      }
      const unsubscribe = this.subscribe(check)
      check()
    })
  }

  /** Resolves when everything that has arrived so far has been handled. */
  idle(): Promise<void> {
    return this.#visit.parts.tasks.idle()
  }

  /** This person's own mute. The host's mute is separate: the microphone is open only when neither is on. */
  setMuted(muted: boolean): void {
    this.#visit.microphone.set(muted, this.#visit.parts.elapsed())
    this.#visit.update()
  }

  raiseHand(up: boolean = true): void {
    this.#visit.parts.member.hand.set(up)
    this.#redraw()
  }

  askForHelp(on: boolean = true): void {
    this.#visit.parts.member.help.set(on)
    this.#redraw()
  }

  /** Everyone is told. If the leader refuses, `view.refusals` says why. */
  rename(name: string): void {
    this.#give({ verb: 'rename', member: this.view.me?.member ?? 0, name: checkedName(name) })
  }

  /** Answers one of `view.knocks`. */
  answerKnock(id: number, comeIn: boolean): void {
    if (this.view.knocks.some((knock) => knock.id === id)) this.#give({ verb: 'answer-knock', id, comeIn })
  }

  /** For a host who has handed the lead to a co-host. */
  takeBackLead(): void {
    this.#visit.parts.election.takeBackLead()
    this.#redraw()
  }

  /** Sends a chat message, which reaches at most those whom `view` shows now. Throws a UserError if it cannot. */
  say(text: string, to: Recipient = 'room'): void {
    const { chat, directory } = this.#visit.parts.member
    const readers = readersIn(this.view, to, directory)
    chat.write(this.view.me!.member, text, readers, this.view.limits.chatLength)
    this.#redraw()
  }

  /** Sends a file to everyone or to a room, as a chat message with a `file`. Follow `view.files`. */
  shareFile(name: string, content: Uint8Array, to: Recipient = 'room'): void {
    const readers = readersIn(this.view, to, this.#visit.parts.member.directory)
    this.#features.files.share(this.view.me!.member, name, content, readers)
    this.#redraw()
  }

  /** The content of a chat message's `file`, once `view.files` says that it is ready. */
  openFile(file: SharedFile): Uint8Array {
    return this.#features.files.open(file)
  }

  /**
   * Sets the vote in the open poll, until it closes. Undefined is a blank ballot. Someone who holds proxies can
   * name one `ballot`, by its place in `mine.ballots`. May throw a UserError.
   */
  vote(vote: Vote | undefined, ballot?: number): void {
    this.#features.polls.vote(vote, ballot)
  }

  /** What the server knows about this meeting, by its own account. Undefined if the meeting is over first. */
  async serverRecord(): Promise<ServerRecord | undefined> {
    return this.#visit.ending ? undefined : this.#visit.parts.serverRecords.next()
  }

  get lastServerRecord(): ServerRecord | undefined {
    return this.#visit.parts.serverRecords.last
  }

  /** Clears the failed `orders`, the `refusals`, and the host's `mayBeLost`. */
  dismissNotices(): void {
    this.#visit.parts.election.dismissNotices()
    this.#visit.parts.member.orders.dismiss()
    this.#redraw()
  }

  leave(): void {
    if (!this.#visit.ending) this.#visit.parts.election.leader?.snapshots.publishLast()
    this.#visit.finish(endingFor('left'))
  }

  /** Nothing that a feature keeps outlasts the meeting's end, or a removal. */
  get #record(): HostRecord | GuestRecord {
    const { ending, parts } = this.#visit
    const isFinal = ending?.reason === 'ended' || ending?.reason === 'removed'
    const record = { ...parts.election.record, ...this.#features.record }
    return isFinal ? withoutFeatureState(record) : record
  }

  #give(order: Order): void {
    const { election, member, elapsed } = this.#visit.parts
    if (!this.view.me) throw new UserError('state', t('You are not in the meeting'))
    if (election.leader) {
      carryOut(election.leader, order)
      election.leader.reconcile()
    } else if (member.isUpToDate) member.orders.add(order, elapsed())
    else throw new UserError('state', t('You are being connected again. Try again in a moment.'))
    this.#visit.update()
  }

  #redraw(): void {
    this.#view = undefined
    for (const listener of this.#listeners) listener()
  }
}
