import { equalBytes, hexToBytes } from '@noble/curves/utils.js'
import {
  type ClientMessage,
  type EndNotice,
  explainLimit,
  HEARTBEAT_MS,
  type Invite,
  MAIN_ROOM,
  nameProblem,
  type OfType,
  sanitizeSingleLine,
  type ServerMessage,
  type ServerRecord,
  type Settings,
  Signer,
  type Snapshot,
  UserError,
} from '@sotto/protocol'
import { sleepAwareClock } from './runtime/clock.ts'
import { type Ending, endingFor } from './transport/ending.ts'
import { Host } from './host.ts'
import { LineClient } from './features/lines/line-client.ts'
import { Lines } from './features/lines/lines.ts'
import { LINE_FORMAT } from './features/lines/media/line-commands.ts'
import { ServerConnection, type SessionMessage } from './transport/server-connection.ts'
import type { ClosedMessage } from './transport/server-transport.ts'
import type { ConnectionStats } from './transport/connection-monitor.ts'
import { Microphone } from './media/microphone.ts'
import type { Platform } from './platform.ts'
import { PollClient } from './features/polls/poll-client.ts'
import { ServerRecordFetcher } from './session/member/server-record-fetcher.ts'
import { LeaderTrust } from './session/leader-trust.ts'
import { LeaderLiveness } from './session/member/leader-liveness.ts'
import { type HeldKeys, Member } from './session/member/member.ts'
import { LeaderElection } from './session/failover/leader-election.ts'
import type { PairChannel } from './session/pair-channel.ts'
import type { Vote } from './features/polls/tally.ts'
import { createGuestRecord, type GuestRecord, type HostRecord, inviteOf } from './session/records.ts'
import { AudioController } from './media/audio-controller.ts'
import { TaskTracker } from './runtime/task-tracker.ts'
import { describeMeeting, type MeetingView } from './view.ts'
import type { CryptoWorker } from './features/crypto-worker.ts'

/** After this long without the key in use, coming in again is the way to be sent it. */
const KEYLESS_RESTART_MS = 10_000
/** The server keeps the beat, and this client's own clock limits how often a beat is acted on. */
const LEAST_BEAT_GAP_MS = 0.6 * HEARTBEAT_MS
/** In a larger meeting a view takes long to make, so only snapshots bring a new one. */
const MOST_PEOPLE_REDRAWN_EACH_BEAT = 256

export interface Profile {
  name: string
  bot?: boolean
  /** Join with the microphone off. */
  muted?: boolean
  /**
   * A person sits at this client, as in a tab. Their microphone then opens only by `setMuted(false)`: it stays closed
   * after the host's mute and after a long absence. It is also held while its listeners change, until they pause.
   */
  attended?: boolean
  /** If the meeting has just ended, wait for it to open again. */
  evenIfEnded?: boolean
  /** Take no part in sound, and open no data channel. Chat, polls and leading still work. */
  deaf?: boolean
  /** From `createIdentity`. Whoever passes the same one in each meeting is recognised on private lines. */
  contactKey?: string
}

/** One person in one meeting, from knocking to leaving. The same class runs in a tab and in a bot. */
export class Participant {
  /** What came from the server and was thrown away, by cause. It is never reported to anyone. */
  readonly dropped: Record<string, number> = {}
  readonly lines: Lines

  readonly #platform: Platform
  readonly #elapsed: () => number
  readonly #name: string
  readonly #deaf: boolean
  readonly #trust: LeaderTrust
  readonly #member: Member
  readonly #election: LeaderElection
  readonly #host: Host
  readonly #sound: AudioController<HeldKeys>
  readonly #microphone: Microphone
  readonly #records: ServerRecordFetcher
  readonly #lineClient: LineClient
  readonly #polls: PollClient
  readonly #connection: ServerConnection
  readonly #liveness = new LeaderLiveness()
  readonly #tasks = new TaskTracker((error) => this.#fail(String(error)))
  readonly #listeners = new Set<() => void>()
  #phase: MeetingView['phase'] = 'connecting'
  #cryptoWorker: CryptoWorker | undefined
  #evenIfEnded: boolean
  #ending: Ending | undefined
  #view: MeetingView | undefined
  #outOfTouch = false
  #lastBeatTakenAt = -Infinity
  /** That of the last snapshot. */
  #session: Uint8Array | undefined

  /** A guest who passes their last `guestRecord` is let back in without asking. */
  static join(
    platform: Platform,
    invite: Invite,
    profile: Profile,
    record: GuestRecord = createGuestRecord(),
  ): Participant {
    return new Participant(platform, invite, profile, record)
  }

  /** Opens the meeting of `record`, or takes it up again. `hostRecord` is what to pass the next time. */
  static host(platform: Platform, appUrl: string, profile: Profile, record: HostRecord): Participant {
    return new Participant(platform, inviteOf(record, appUrl), { evenIfEnded: true, ...profile }, record)
  }

  private constructor(
    platform: Platform,
    invite: Invite,
    profile: Profile,
    record: HostRecord | GuestRecord,
  ) {
    const problem = nameProblem(profile.name)
    if (problem) throw new UserError('invalid', problem)
    this.#platform = platform
    this.#elapsed = sleepAwareClock(platform)
    this.#name = sanitizeSingleLine(profile.name)
    this.#evenIfEnded = profile.evenIfEnded ?? false
    this.#deaf = profile.deaf ?? false
    const { muted = false, attended = false } = profile
    this.#microphone = new Microphone(muted, attended, this.#elapsed())
    this.#records = new ServerRecordFetcher(attended)
    const identity = new Signer(hexToBytes(record.identity))
    const trust = (this.#trust = new LeaderTrust(invite.meeting, record, () => platform.date()))
    const send = (message: ClientMessage): void => this.#connection.send(message)
    const now = (): number => platform.now()
    const changed = (): void => this.#changed()
    const track = (work: Promise<void>): void => void this.#tasks.track(work)
    const cryptoWorker = (): CryptoWorker => (this.#cryptoWorker ??= platform.openCryptoWorker!())

    this.#sound = new AudioController(platform, {
      send: (frame) => {
        if (!this.#checkAbsence(false)) this.#connection.transport?.sendFrame(frame)
      },
      sendSide: (frame) => this.#connection.transport?.sendFrame(frame),
      dropped: (why) => this.#count(why),
      rekeyed: () => this.#update(),
      failed: (message) => this.#fail(message),
    })
    this.#member = new Member({
      invite,
      signer: identity,
      trust,
      name: this.#name,
      bot: profile.bot ?? false,
      evidence: 'evidence' in record ? record.evidence : undefined,
      muted: () => this.#microphone.muted,
      ownRemovals: (lacks) => this.#election.signRemovals(lacks),
      mayJoin: (session) => this.#election.mayJoin(session),
      now: this.#elapsed,
      send,
      on: {
        welcomed: (settings) => this.#startSound(settings, false),
        snapshot: (...read) => this.#followSnapshot(...read),
      },
    })
    this.#election = new LeaderElection({
      meeting: invite.meeting,
      record,
      chosen: this.#evenIfEnded,
      identity,
      trust,
      self: this.#member,
      now,
      date: () => platform.date(),
      send,
      track,
      changed: () => this.#update(),
      superseded: () => this.#finish(endingFor('replaced')),
      openKeyGenerator: () => platform.openKeyGenerator(),
    })
    this.#lineClient = new LineClient({
      meeting: invite.meeting,
      name: this.#name,
      signer: profile.contactKey ? new Signer(hexToBytes(profile.contactKey)) : identity,
      self: this.#member,
      cryptoWorker,
      now,
      send,
      track,
      toLine: this.#sound.attachSideStream(LINE_FORMAT),
    })
    this.lines = new Lines({
      lineClient: this.#lineClient,
      directory: this.#member.directory,
      me: () => this.#member.member,
      changed: () => {
        this.#applyMicrophone()
        this.#lineClient.tune()
        changed()
      },
    })
    this.#polls = new PollClient({ signer: identity, self: this.#member, cryptoWorker, send, track, changed })
    this.#host = new Host({
      leader: () => this.#election.leader,
      invite,
      now,
      changed: () => this.#update(),
    })
    this.#connection = new ServerConnection(platform, invite.appUrl, {
      message: (message, link) =>
        this.#tasks.queue(async () =>
          this.#connection.transport === link ? this.#receive(message) : undefined,
        ),
      frame: (frame, side) => {
        this.#checkAbsence(true)
        this.#sound.receive(frame, side)
        if (!side) this.#checkTouch()
      },
      dropped: (fault) => this.#count(fault),
      poll: () => this.#checkSilences(),
      verifyClose: (closed) => this.#believes(closed),
      interrupted: () => this.#interrupt(),
      ended: (ending, closed) => this.#finish(ending, ending.reason === 'ended' ? closed?.notice : undefined),
    })
    this.#applyMicrophone()
  }

  /** Present while this person leads, as the host or as a co-host who has taken over. */
  get host(): Host | undefined {
    return this.#election.leader && this.#host
  }

  get view(): MeetingView {
    return (this.#view ??= {
      phase: this.#phase,
      ending: this.#ending,
      hostAway: this.#hostAway(),
      early: this.#liveness.presence === 'no-meeting',
      hostKey: this.#trust.hostKey,
      outOfTouch: this.#outOfTouch,
      serverStopping: this.#connection.draining,
      cutOff: this.#connection.cutOff,
      link: this.linkStats,
      lines: this.lines.view,
      polls: this.#polls.view,
      orders: this.#election.orders,
      host: this.host?.view,
      ...describeMeeting(this.#member, this.#sound, this.#microphone, this.#election, this.#keysInUse()),
    })
  }

  /** `loopMs` runs from this person's microphone, through the mixer, to their jitter buffer. */
  get linkStats(): ConnectionStats & { loopMs: number } {
    return { ...this.#connection.monitor.stats(this.#platform.now()), loopMs: this.#sound.loopMs }
  }

  get hostRecord(): HostRecord | undefined {
    const { record } = this.#election
    return 'meetingKey' in record ? record : undefined
  }

  get guestRecord(): GuestRecord | undefined {
    const { record } = this.#election
    return 'meetingKey' in record ? undefined : record
  }

  /** Calls back whenever `view` may have changed. Gives a function that unsubscribes. */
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

  /** Resolves when all that has arrived so far has been dealt with. */
  idle(): Promise<void> {
    return this.#tasks.idle()
  }

  /** One's own mute. The host's is apart from it: the microphone is open only when neither is on. */
  setMuted(muted: boolean): void {
    this.#microphone.set(muted, this.#elapsed())
    this.#update()
  }

  raiseHand(up: boolean = true): void {
    this.#member.hand.set(up)
    this.#changed()
  }

  askForHelp(on: boolean = true): void {
    this.#member.help.set(on)
    this.#changed()
  }

  /** It reaches at most those whom `view` shows now. With no rooms open, the room is everyone. Throws a UserError that says why, if the text cannot be sent. */
  say(text: string, to: 'room' | 'all' = 'room'): void {
    const { me, people, rooms, limits } = this.view
    if (!me) throw new UserError('state', 'You can write once you are in the meeting.')
    const room = to === 'room' && rooms.length > 0 ? me.room : undefined
    const readers = people.filter((person) => room === undefined || person.room === room)
    const names = new Map(readers.map(({ member, name }) => [member, name]))
    this.#member.chat.write(me.member, text, { room, names }, limits.chatLength)
    this.#changed()
  }

  /** In the poll that is open, until it closes. With nothing, the ballot is blank. Throws a UserError that says why. */
  vote(vote: Vote | undefined): void {
    this.#polls.vote(vote)
    this.#changed()
  }

  /** What the server knows about this meeting, by its own account. Nothing if the meeting is over first. */
  async serverRecord(): Promise<ServerRecord | undefined> {
    return this.#ending ? undefined : this.#records.next()
  }

  get lastServerRecord(): ServerRecord | undefined {
    return this.#records.last
  }

  /** Clears the failed `orders`, and the host's `mayBeLost`. */
  dismissNotices(): void {
    this.#election.dismissNotices()
    this.#changed()
  }

  leave(): void {
    this.#finish(endingFor('left'))
  }

  async #receive(message: SessionMessage): Promise<void> {
    this.#checkAbsence(false)
    switch (message.type) {
      case 'hello':
        return this.#enter(message)
      case 'seated':
        return this.#takeSeat(message)
      case 'presence':
        this.#liveness.presence = message.presence
        if (this.#phase === 'connecting' && !this.#trust.meetingKey) this.#phase = 'waiting'
        this.#election.receive(message)
        break
      case 'leading':
      case 'not-leading':
        this.#election.receive(message)
        break
      case 'charter':
        this.#trust.updateCharter(message.charter)
        break
      case 'record':
        return this.#records.take(message.record)
      case 'knock-request':
      case 'handover-request':
      case 'welcome':
      case 'epoch-keys':
      case 'snapshot':
        if (!(await this.#member.receive(message))) this.#count('refused')
        return
      case 'line-round':
      case 'line-dials':
      case 'line-query-request':
        if (!this.#lineClient.receive(message)) this.#count('refused')
        return
      case 'poll-key':
      case 'poll-broadcast':
      case 'ballot':
      case 'ballot-refused':
        if (!this.#platform.openCryptoWorker || !this.#polls.receive(message)) this.#count('refused')
        return
      case 'heartbeat':
        return this.#onBeat(message.quiet ?? false)
      case 'member-status':
      case 'member-poll-reply':
      case 'mask-piece-ack':
        // These come by the hundred. The next cue shows what they changed.
        return this.#election.forwardToLeader(message)
      default:
        this.#election.forwardToLeader(message)
    }
    this.#update()
  }

  #takeSeat({ seat, token, restored }: OfType<ServerMessage, 'seated'>): void {
    this.#evenIfEnded = false
    this.#lineClient.seat = seat
    this.#election.setSeatToken(token)
    if (restored && this.#member.restore())
      this.#startSound(this.#member.admission!.welcome.charter.settings, true)
  }

  #startSound(settings: Settings, restored: boolean): void {
    if (this.#deaf) return
    this.#sound.start(settings, restored)
    this.#connection.openMedia(settings, this.#sound.sideFormat)
  }

  /** Someone who sends no frames has no key to wait for. */
  #keysInUse(): HeldKeys | undefined {
    if (this.#phase !== 'joined') return undefined
    const sendsNothing = this.#deaf || this.#sound.settings?.switchboard
    return sendsNothing ? this.#member.lastSnapshot?.keys : this.#sound.keys.inUse
  }

  #believes(closed: ClosedMessage): boolean {
    if (closed.reason === 'ended')
      return closed.notice !== undefined && this.#election.isEndedBy(closed.notice)
    // Only the server sees two devices claim the lead with one key. A lie here costs no more than a dropped connection.
    return (closed.reason === 'replaced' && this.#election.claimsLead) || this.#member.isDismissedBy(closed)
  }

  #enter({ challenge, limits }: OfType<ServerMessage, 'hello'>): void {
    this.#member.limits = limits
    if (this.#name.length <= limits.nameLength) return this.#election.enter(challenge, this.#evenIfEnded)
    this.#finish({ reason: 'limit', message: explainLimit({ name: 'nameLength', value: limits.nameLength }) })
  }

  #onBeat(quiet: boolean): void {
    const now = (this.#liveness.lastHeartbeatAt = this.#elapsed())
    if (now - this.#lastBeatTakenAt < LEAST_BEAT_GAP_MS) return
    this.#lastBeatTakenAt = now
    if (!quiet) this.#member.sendStatus()
    const people = this.#member.directory.roster.length
    if (this.#phase === 'joined' && this.#records.isDue(now, people))
      this.#connection.send({ type: 'record-request' })
    this.#election.handleHeartbeat(this.#liveness.vacant)
    // The status has gone, and the next is not due, so this redraw holds up neither.
    if (people <= MOST_PEOPLE_REDRAWN_EACH_BEAT || this.#hostAway()) this.#refresh()
    if (this.#sound.keylessMs > KEYLESS_RESTART_MS && !this.#liveness.vacant) this.#connection.restart()
  }

  #followSnapshot(snapshot: Snapshot, keys: HeldKeys, pair: PairChannel): void {
    const { rosterEntry: row, directory, admission, lastSnapshot: seen } = this.#member
    if (!this.#connection.transport) return
    if (!row) return this.#refresh()
    const now = this.#elapsed()
    const newLeader = this.#session !== undefined && !equalBytes(this.#session, seen!.session)
    this.#session = seen!.session
    this.#checkAbsence(true)
    this.#liveness.handleSnapshot(now, admission!.freshness.writtenAfter, row, directory.roster.length)
    this.#election.handleSnapshot(snapshot, keys, pair)
    this.#microphone.follow(row, directory.roster, { movesDue: snapshot.movesDue ?? false, newLeader })
    this.#polls.follow()
    this.#sound.addKeys(keys, snapshot.startsAt)
    this.#phase = 'joined'
    this.#connection.monitor.listenOnly = row.audience ?? false
    if (this.#platform.openCryptoWorker && this.#sound.carriesSideStream) this.#lineClient.follow(directory.linesOn)
    this.#sound.setRoster(
      directory.roster.map(({ member }) => member),
      this.#election.leader !== undefined,
    )
    this.#refresh()
  }

  /** The only way by which what is heard or spoken reaches the screen. It is called at a fixed pace. */
  #refresh(): void {
    this.#sound.refresh()
    this.#microphone.notePause(this.#sound.quietMs)
    this.#update()
  }

  #update(): void {
    this.#applyMicrophone()
    this.#changed()
  }

  /** Until a snapshot says that the host has not muted us, we are muted. */
  #applyMicrophone(): void {
    const row = this.#phase === 'joined' ? this.#member.rosterEntry : undefined
    const onLine = this.#lineClient.own?.dialler.call !== undefined
    const leavingAllRooms = this.#election.isLeavingAllRooms(this.#sound.keys.inUse)
    this.#microphone.update({ row, onLine, outOfTouch: this.#outOfTouch, leavingAllRooms })
    const { state } = this.#microphone
    this.#sound.setDucked(onLine)
    this.#sound.setMicrophone(row?.member ?? 0, state !== 'open', state === 'audience')
  }

  /** Gives whether this person has just been found to have been away for long. */
  #checkAbsence(inContact: boolean): boolean {
    const contact = inContact && this.#member.lastSnapshot !== undefined
    if (!this.#microphone.checkAbsence(contact, this.#elapsed())) return false
    // A private line's microphone closes too. This also tells the voice and the screen.
    this.lines.setMuted(true)
    return true
  }

  /** Someone in a breakout room who gets no news no longer knows who hears them. */
  #checkTouch(): void {
    const inBreakout = (this.#member.rosterEntry?.room ?? MAIN_ROOM) !== MAIN_ROOM
    const outOfTouch = inBreakout && this.#liveness.outOfTouch(this.#elapsed())
    if (outOfTouch === this.#outOfTouch) return
    this.#outOfTouch = outOfTouch
    this.#update()
  }

  /** Shows what has changed by time alone. Beats and snapshots do that too, but a server can withhold those. */
  #checkSilences(): void {
    this.#checkAbsence(false)
    const stalled = this.#elapsed() - this.#lastBeatTakenAt > 2 * HEARTBEAT_MS
    const { link, serverStopping, cutOff } = this.view
    const { state, transport } = this.linkStats
    const serverChanged = serverStopping !== this.#connection.draining || cutOff !== this.#connection.cutOff
    if (stalled) this.#refresh()
    else if (serverChanged || link.state !== state || link.transport !== transport) this.#changed()
  }

  #hostAway(): boolean {
    return this.#phase === 'joined' ? this.#liveness.leaderAway(this.#elapsed()) : this.#liveness.vacant
  }

  #interrupt(): void {
    this.#sound.stop()
    this.#lineClient.disconnect()
    this.#election.disconnect()
    // A step that is under way finishes first, so that it cannot bring the old admission back.
    this.#tasks.queue(async () => this.#member.disconnect())
    if (this.#phase === 'joined') this.#phase = 'reconnecting'
    this.#update()
  }

  #fail(cause: string): void {
    this.#finish({ reason: 'failed', message: `Sotto had to stop: ${cause}` })
  }

  #finish(ending: Ending, end?: EndNotice): void {
    if (this.#ending) return
    this.#connection.close()
    this.#lineClient.disconnect()
    this.#sound.close()
    this.#cryptoWorker?.close()
    this.#election.close(ending.reason === 'removed', end)
    this.#records.take(undefined)
    this.#phase = 'over'
    this.#microphone.update({ row: undefined, onLine: false, outOfTouch: false, leavingAllRooms: false })
    this.#ending = ending
    this.#changed()
  }

  #count(why: string): void {
    this.dropped[why] = (this.dropped[why] ?? 0) + 1
  }

  #changed(): void {
    this.#view = undefined
    for (const listener of this.#listeners) listener()
  }
}
