import {
  type ClientMessage,
  cleanLine,
  type EpochKeys,
  explainLimit,
  type Invite,
  MAIN_ROOM,
  nameProblem,
  type OfType,
  type ServerMessage,
  type ServerRecord,
  type Snapshot,
} from '@sotto/protocol'
import { type Ending, endingFor } from './ending.ts'
import { Host } from './host.ts'
import { Extension } from './lines/extension.ts'
import { Lines } from './lines/lines.ts'
import { Connection, type SessionMessage } from './link/connection.ts'
import type { LinkView } from './link/media-watch.ts'
import type { Platform } from './platform.ts'
import { Polls } from './polls/polls.ts'
import { Authority } from './session/authority.ts'
import { hexToBytes, Signer } from './session/crypto.ts'
import { Liveness } from './session/member/liveness.ts'
import { Member } from './session/member/member.ts'
import { Office } from './session/office.ts'
import type { PairChannel } from './session/pair-channel.ts'
import type { Vote } from './session/polls/tally.ts'
import { createGuestRecord, type GuestRecord, type HostRecord, inviteOf } from './session/records.ts'
import { Sound } from './sound.ts'
import { Tasks } from './tasks.ts'
import { describeMeeting, type MeetingView } from './view.ts'
import type { Workshop } from './voice/workshop.ts'

/** After this long without the key in use, coming in again is the way to be sent it. */
const KEYLESS_RESTART_MS = 10_000

export interface Profile {
  name: string
  bot?: boolean
  /** Join with the microphone off. */
  muted?: boolean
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
  readonly #name: string
  readonly #authority: Authority
  readonly #member: Member
  readonly #office: Office
  readonly #host: Host
  readonly #sound: Sound
  readonly #extension: Extension
  readonly #polls: Polls
  readonly #connection: Connection
  readonly #liveness = new Liveness()
  readonly #tasks = new Tasks((error) => this.#fail(String(error)))
  readonly #listeners = new Set<() => void>()
  #phase: MeetingView['phase'] = 'connecting'
  #workshop: Workshop | undefined
  #evenIfEnded: boolean
  #ending: Ending | undefined
  #view: MeetingView | undefined
  #outOfTouch = false
  #record: PromiseWithResolvers<ServerRecord | undefined> | undefined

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
    if (problem) throw new RangeError(problem)
    this.#platform = platform
    this.#name = cleanLine(profile.name)
    this.#evenIfEnded = profile.evenIfEnded ?? false
    const identity = new Signer(hexToBytes(record.identity))
    const authority = (this.#authority = new Authority(invite.meeting, record, () => platform.date()))
    const send = (message: ClientMessage): void => this.#connection.send(message)
    const now = (): number => platform.now()
    const changed = (): void => this.#changed()
    const track = (work: Promise<void>): void => void this.#tasks.track(work)
    const workshop = (): Workshop => (this.#workshop ??= platform.openWorkshop!())

    this.#sound = new Sound(platform, {
      send: (frame) => {
        if (!this.#member.row?.audience) this.#connection.link?.sendFrame(frame)
      },
      sendPacket: (frame) => this.#connection.link?.sendFrame(frame),
      dropped: (why) => this.#count(why),
      changed,
      failed: (message) => this.#fail(message),
    })
    this.#member = new Member({
      invite,
      signer: identity,
      authority,
      name: this.#name,
      bot: profile.bot ?? false,
      muted: profile.muted ?? false,
      send,
      on: {
        welcomed: (settings) => {
          if (profile.deaf) return
          this.#sound.start(settings)
          this.#connection.openMedia(settings)
        },
        snapshot: (...read) => this.#followSnapshot(...read),
      },
    })
    this.#office = new Office({
      meeting: invite.meeting,
      record,
      identity,
      authority,
      self: this.#member,
      now,
      send,
      track,
      openKeyMaker: () => platform.openKeyMaker(),
    })
    this.#extension = new Extension({
      meeting: invite.meeting,
      name: this.#name,
      signer: profile.contactKey ? new Signer(hexToBytes(profile.contactKey)) : identity,
      self: this.#member,
      workshop,
      now,
      send,
      track,
      toLine: (command) => this.#sound.toLine(command),
    })
    this.lines = new Lines({
      extension: this.#extension,
      directory: this.#member.directory,
      me: () => this.#member.member,
      changed: () => {
        this.#applyMute()
        this.#extension.tune()
        changed()
      },
    })
    this.#polls = new Polls({ signer: identity, self: this.#member, workshop, send, track, changed })
    this.#host = new Host({ leader: () => this.#office.leader, invite, now, changed })
    this.#connection = new Connection(platform, invite.appUrl, {
      message: (message, link) =>
        this.#tasks.queue(async () => (this.#connection.link === link ? this.#receive(message) : undefined)),
      frame: (frame) => {
        this.#sound.receive(frame)
        this.#checkTouch()
      },
      lineFrame: (frame) => this.#sound.toLine({ type: 'frame', frame }),
      dropped: (fault) => this.#count(fault),
      pulse: () => this.#checkSilences(),
      interrupted: () => this.#interrupt(),
      ended: (ending) => this.#finish(ending),
    })
  }

  /** Present while this person leads, as the host or as a co-host who has taken over. */
  get host(): Host | undefined {
    return this.#office.leader && this.#host
  }

  get view(): MeetingView {
    return (this.#view ??= {
      phase: this.#phase,
      ending: this.#ending,
      hostAway: this.#hostAway(),
      early: this.#liveness.presence === 'no-meeting',
      hostKey: this.#authority.hostKey,
      outOfTouch: this.#outOfTouch,
      serverStopping: this.#connection.draining,
      cutOff: this.#connection.cutOff,
      link: this.linkStats,
      lines: this.lines.view,
      polls: this.#polls.view,
      host: this.host?.view,
      ...describeMeeting(this.#member, this.#sound, this.#office.leader),
    })
  }

  /** `loopMs` runs from this person's microphone, through the mixer, to their jitter buffer. */
  get linkStats(): LinkView & { loopMs: number } {
    return { ...this.#connection.media.view(this.#platform.now()), loopMs: this.#sound.loopMs }
  }

  get hostRecord(): HostRecord | undefined {
    const { record } = this.#office
    return 'meetingKey' in record ? record : undefined
  }

  get guestRecord(): GuestRecord | undefined {
    const { record } = this.#office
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
    this.#member.muted = muted
    this.#member.hushed = false
    this.#applyMute()
    this.#changed()
  }

  raiseHand(up: boolean = true): void {
    this.#member.hand.set(up)
    this.#changed()
  }

  askForHelp(on: boolean = true): void {
    this.#member.help.set(on)
    this.#changed()
  }

  /** Throws a RangeError that says why, if the text cannot be sent. */
  say(text: string, to: 'room' | 'all' = 'room'): void {
    this.#member.say(text, to)
    this.#changed()
  }

  /** In the poll that is open, until it closes. With nothing, the ballot is blank. Throws a RangeError that says why. */
  vote(vote: Vote | undefined): void {
    this.#polls.vote(vote)
    this.#changed()
  }

  /** What the server knows about this meeting, by its own account. Nothing if the meeting is over first. */
  async serverRecord(): Promise<ServerRecord | undefined> {
    return this.#ending ? undefined : (this.#record ??= Promise.withResolvers()).promise
  }

  leave(): void {
    this.#finish(endingFor('left'))
  }

  async #receive(message: SessionMessage): Promise<void> {
    switch (message.type) {
      case 'hello':
        return this.#enter(message)
      case 'seated':
        this.#evenIfEnded = false
        this.#extension.seat = message.seat
        return
      case 'presence':
        this.#liveness.presence = message.presence
        if (this.#phase === 'connecting' && !this.#authority.meetingKey) this.#phase = 'waiting'
        this.#office.receive(message)
        break
      case 'leading':
      case 'not-leading':
        this.#office.receive(message)
        break
      case 'charter':
        this.#authority.amend(message.charter)
        break
      case 'record':
        this.#record?.resolve(message.record)
        this.#record = undefined
        return
      case 'greet':
      case 'welcome':
      case 'keys':
      case 'snapshot':
        if (!(await this.#member.receive(message))) this.#count('refused')
        return
      case 'round':
      case 'dials':
      case 'ask-query':
        if (!this.#extension.receive(message)) this.#count('refused')
        return
      case 'poll-key':
      case 'post':
      case 'ballot':
      case 'ballot-refused':
        if (!this.#platform.openWorkshop || !this.#polls.receive(message)) this.#count('refused')
        return
      case 'beat':
        await this.#member.receive(message)
        return this.#onBeat()
      case 'reported':
      case 'replied':
      case 'piece-taken':
        // These come by the hundred. The next cue shows what they changed.
        return this.#office.leader?.receive(message)
      default:
        this.#office.leader?.receive(message)
    }
    this.#changed()
  }

  #enter({ challenge, limits }: OfType<ServerMessage, 'hello'>): void {
    this.#member.limits = limits
    if (this.#name.length <= limits.nameLength) return this.#office.enter(challenge, this.#evenIfEnded)
    this.#finish({ reason: 'limit', message: explainLimit({ name: 'nameLength', value: limits.nameLength }) })
  }

  #onBeat(): void {
    this.#liveness.lastBeatAt = this.#platform.now()
    if (this.#record && this.#phase === 'joined') this.#connection.send({ type: 'show-record' })
    this.#office.consider(this.#liveness.vacant)
    this.#checkSilences()
    this.#sound.allowRedraws()
    // A snapshot shows what hellos have changed. With the host away there is none.
    if (this.#member.directory.linesOn && this.#hostAway()) this.#changed()
    if (this.#sound.keylessMs > KEYLESS_RESTART_MS && !this.#liveness.vacant) this.#connection.restart()
  }

  #followSnapshot(snapshot: Snapshot, keys: EpochKeys, pair: PairChannel): void {
    if (!this.#member.row || !this.#connection.link) return
    this.#phase = 'joined'
    this.#liveness.lastSnapshotAt = this.#platform.now()
    this.#office.follow(snapshot, keys, pair)
    // Being invited to speak must not open a microphone.
    this.#member.muted ||= this.#member.row.audience ?? false
    this.#connection.media.listenOnly = this.#member.row.audience ?? false
    this.#applyMute()
    if (this.#platform.openWorkshop && this.#sound.hasLine) this.#extension.follow(snapshot.lines ?? false)
    this.#polls.follow()
    this.#sound.takeKeys(keys, snapshot.startsAt)
    this.#sound.setRoster(
      this.#member.directory.rows.map(({ member }) => member),
      this.#office.leader !== undefined,
    )
    this.#sound.allowRedraws()
    this.#changed()
  }

  /** Until a snapshot says that the host has not muted us, we are muted. */
  #applyMute(): void {
    const { row, muted } = this.#member
    this.#sound.stepAside(this.#extension.own?.dialler.call !== undefined)
    this.#sound.speak(row?.member ?? 0, muted || !row || row.hostMuted || this.#outOfTouch)
  }

  /** Someone in a breakout room who gets no news no longer knows who hears them. */
  #checkTouch(): void {
    const inBreakout = (this.#member.row?.room ?? MAIN_ROOM) !== MAIN_ROOM
    const outOfTouch = inBreakout && this.#liveness.outOfTouch(this.#platform.now())
    if (outOfTouch === this.#outOfTouch) return
    this.#outOfTouch = outOfTouch
    this.#applyMute()
    this.#changed()
  }

  #checkSilences(): void {
    const [{ hostAway, link, serverStopping, cutOff }, { state, transport }] = [this.view, this.linkStats]
    const serverChanged = serverStopping !== this.#connection.draining || cutOff !== this.#connection.cutOff
    const linkChanged = link.state !== state || link.transport !== transport
    if (linkChanged || hostAway !== this.#hostAway() || serverChanged) this.#changed()
  }

  #hostAway(): boolean {
    return this.#phase === 'joined' ? this.#liveness.leaderAway(this.#platform.now()) : this.#liveness.vacant
  }

  #interrupt(): void {
    this.#sound.stop()
    this.#extension.disconnect()
    this.#office.disconnect()
    // A step that is under way finishes first, so that it cannot bring the old admission back.
    this.#tasks.queue(async () => this.#member.disconnect())
    if (this.#phase === 'joined') this.#phase = 'reconnecting'
    this.#changed()
  }

  #fail(cause: string): void {
    this.#finish({ reason: 'failed', message: `Sotto had to stop: ${cause}` })
  }

  #finish(ending: Ending): void {
    if (this.#ending) return
    this.#connection.close()
    this.#extension.disconnect()
    this.#sound.close()
    this.#workshop?.close()
    this.#office.close(ending.reason === 'ended' || ending.reason === 'removed')
    this.#record?.resolve(undefined)
    this.#phase = 'over'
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
