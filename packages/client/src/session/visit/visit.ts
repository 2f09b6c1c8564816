import { equalBytes } from '@noble/curves/utils.js'
import {
  type EndNotice,
  explainLimit,
  HEARTBEAT_MS,
  type OfType,
  type ServerMessage,
  type Settings,
  type Snapshot,
  t,
} from '@sotto/protocol'
import { Microphone } from '../../media/microphone.ts'
import type { ConnectionStats } from '../../transport/connection-monitor.ts'
import type { Ending } from '../../transport/ending.ts'
import type { ClosedMessage } from '../../transport/server-transport.ts'
import type { Conversation } from '../member/chat-message.ts'
import type { HeldKeys } from '../member/member.ts'
import type { PairChannel } from '../pair-channel.ts'
import type { Journal } from './journal.ts'
import { MicrophoneController } from './microphone-controller.ts'
import { observe } from './observation.ts'
import type { VisitParts } from './visit-parts.ts'

/** The server sends the heartbeats, so the client's own clock limits how often it acts on one. */
const MIN_HEARTBEAT_GAP_MS = 0.6 * HEARTBEAT_MS
const STALLED_MS = 2 * HEARTBEAT_MS
/** A client that has lacked the mixer's current key for this long reconnects, to be sent the key again. */
const KEYLESS_RESTART_MS = 10_000
/** In a larger meeting a view is slow to build, so only snapshots cause a redraw. */
const MAX_PEOPLE_FOR_REDRAW = 256

export type Phase = 'connecting' | 'waiting' | 'joined' | 'reconnecting' | 'over'

export interface Profile {
  name: string
  bot?: boolean
  /** Join with the microphone off. */
  muted?: boolean
  /**
   * A person sits at this client, as in a tab. Only `setMuted(false)` then opens their microphone: it stays
   * closed after the host's mute and after a long absence. When its listeners change, it is held silent until
   * they pause.
   */
  attended?: boolean
  /** If the meeting has just ended, wait for it to open again. */
  evenIfEnded?: boolean
  /** Take no part in sound, and open no data channel. Chat, polls and leading still work. */
  deaf?: boolean
  /** From `createIdentity`. Whoever passes the same one in each meeting is recognised on private lines. */
  contactKey?: string
  /** This person's last `conversation` and `journal` in this meeting, to go on from. */
  conversation?: Conversation
  journal?: Journal
  /** If the server cannot be reached at first, keep trying, as after a lost connection. */
  keepTrying?: boolean
}

interface ConnectionView {
  link: Pick<ConnectionStats, 'state' | 'transport'>
  serverStopping: boolean
  cutOff: boolean
}

/** The life cycle of one person's stay in a meeting: joining, heartbeats, reconnecting and leaving. */
export class Visit {
  phase: Phase = 'connecting'
  ending: Ending | undefined
  /** The server's number for the latest connection. */
  seat = 0
  readonly microphone: Microphone
  readonly microphoneController: MicrophoneController
  readonly parts: VisitParts
  readonly #profile: Profile
  /** It holds only until the first seat, so that a reconnection never enters a meeting that has ended. */
  #evenIfEnded: boolean
  /** The session of the last snapshot that listed this person. */
  #session: Uint8Array | undefined
  #heartbeatHandledAt = -Infinity

  constructor(parts: VisitParts, profile: Profile) {
    this.parts = parts
    this.#profile = profile
    this.#evenIfEnded = profile.evenIfEnded ?? false
    this.microphone = new Microphone(profile.muted ?? false, profile.attended ?? false, parts.elapsed())
    this.microphoneController = new MicrophoneController(
      this.microphone,
      parts,
      () => this.phase === 'joined',
    )
  }

  get leaderAway(): boolean {
    const { liveness, elapsed } = this.parts
    return this.phase === 'joined' ? liveness.leaderAway(elapsed()) : liveness.vacant
  }

  /** The keys that encrypt this person's voice. For someone who sends no frames, the newest keys. */
  get keysInUse(): HeldKeys | undefined {
    const { member, audio } = this.parts
    if (this.phase !== 'joined') return undefined
    const sendsNothing = this.#profile.deaf || audio.settings?.switchboard
    return sendsNothing ? member.lastSnapshot?.keys : audio.keys.inUse
  }

  update(): void {
    this.microphoneController.apply()
    this.parts.redraw()
  }

  /** The only way that sound affects the view. Call it only at a fixed pace, as `AudioController.refresh` explains. */
  refresh(): void {
    const { audio } = this.parts
    audio.refresh()
    this.microphone.notePause(audio.quietMs)
    this.update()
  }

  handleHello({ challenge, limits }: OfType<ServerMessage, 'hello'>): void {
    const { member, election } = this.parts
    member.limits = limits
    if (this.#profile.name.length <= limits.nameLength) return election.enter(challenge, this.#evenIfEnded)
    this.finish({ reason: 'limit', message: explainLimit({ name: 'nameLength', value: limits.nameLength }) })
  }

  handlePresence(message: OfType<ServerMessage, 'presence'>): void {
    const { liveness, trust, election } = this.parts
    liveness.presence = message.presence
    if (this.phase === 'connecting' && !trust.meetingKey) this.phase = 'waiting'
    election.receive(message)
  }

  handleWaiting(): void {
    this.phase = 'waiting'
    this.update()
  }

  handleSeated({ seat, token, restored }: OfType<ServerMessage, 'seated'>): void {
    const { member, election } = this.parts
    this.#evenIfEnded = false
    this.seat = seat
    election.setSeatToken(token)
    if (restored && member.restore()) this.startAudio(member.admission!.welcome.charter.settings, true)
  }

  /** Does the periodic work. A `quiet` heartbeat asks for no status. */
  handleHeartbeat({ quiet }: OfType<ServerMessage, 'heartbeat'>): void {
    const { member, election, liveness, serverRecords, audio, connection, elapsed } = this.parts
    const now = (liveness.lastHeartbeatAt = elapsed())
    if (now - this.#heartbeatHandledAt < MIN_HEARTBEAT_GAP_MS) return
    this.#heartbeatHandledAt = now
    if (!quiet) member.sendStatus()
    const people = member.directory.roster.length
    if (this.phase === 'joined' && serverRecords.isDue(now, people))
      connection.send({ type: 'record-request' })
    election.handleHeartbeat(liveness.vacant)
    // The status has been sent and the next is not yet due, so this redraw delays neither.
    if (people <= MAX_PEOPLE_FOR_REDRAW || this.leaderAway) this.refresh()
    if (audio.keylessMs > KEYLESS_RESTART_MS && !liveness.vacant) connection.restart()
  }

  /** Shows what time alone has changed. It runs on a local timer, as a server can withhold heartbeats. */
  handleTimer(currentView: () => ConnectionView): void {
    const { connection, now, elapsed, redraw } = this.parts
    this.microphoneController.checkAbsence({ inContact: false })
    this.microphoneController.checkNews()
    if (elapsed() - this.#heartbeatHandledAt > STALLED_MS) return this.refresh()
    const { link, serverStopping, cutOff } = currentView()
    const { state, transport } = connection.monitor.stats(now())
    const serverChanged = serverStopping !== connection.draining || cutOff !== connection.cutOff
    if (serverChanged || link.state !== state || link.transport !== transport) redraw()
  }

  /** `restored` means that the server has kept this person's seat, so the old keys still apply. */
  startAudio(settings: Settings, restored: boolean): void {
    if (this.#profile.deaf) return
    this.parts.audio.start(settings, restored)
    this.parts.connection.openMedia(settings, this.parts.audio.sideFormat)
  }

  /** Passes an authentic snapshot to each part. The microphone reads it before its keys are installed. */
  handleSnapshot(snapshot: Snapshot, keys: HeldKeys, pair: PairChannel): void {
    const { member, election, liveness, audio, connection, features, elapsed } = this.parts
    const { rosterEntry: entry, directory, admission, lastSnapshot } = member
    for (const feature of features) feature.readSnapshot?.(snapshot)
    if (!connection.transport) return
    if (!entry) return this.refresh()
    const now = elapsed()
    const newLeader = this.#session !== undefined && !equalBytes(this.#session, lastSnapshot!.session)
    this.#session = lastSnapshot!.session
    this.microphoneController.checkAbsence({ inContact: true })
    liveness.handleSnapshot(now, admission!.freshness.writtenAfter, entry, directory.roster.length)
    election.handleSnapshot(snapshot, keys, pair)
    this.microphone.follow(entry, directory.roster, { movesDue: snapshot.movesDue ?? false, newLeader })
    audio.addKeys(keys, snapshot.startsAt)
    this.phase = 'joined'
    connection.monitor.listenOnly = entry.audience ?? false
    for (const feature of features) feature.afterSnapshot()
    this.parts.journal.observe(observe(this.parts), this.parts.date())
    audio.setRoster(
      directory.roster.map((one) => one.member),
      election.leader !== undefined,
    )
    this.refresh()
  }

  /** Whether a leader really made the decision that the server gives as its reason for closing. */
  verifyClose(closed: ClosedMessage): boolean {
    const { member, election } = this.parts
    if (closed.reason === 'ended') return closed.notice !== undefined && election.isEndedBy(closed.notice)
    // Only the server can see two devices claim the lead with one key, so nobody signs that. A lie about it
    // achieves no more than dropping the connection would.
    return (closed.reason === 'replaced' && election.claimsLead) || member.isDismissedBy(closed)
  }

  interrupt(): void {
    const { member, election, audio, features, tasks } = this.parts
    audio.stop()
    for (const feature of features) feature.disconnect?.()
    election.disconnect()
    // Queued, so that a welcome that is being decrypted now cannot bring the old admission back afterwards.
    tasks.queue(async () => member.disconnect())
    if (this.phase === 'joined') this.phase = 'reconnecting'
    this.update()
  }

  fail(cause: string): void {
    this.finish({ reason: 'failed', message: t('Sotto had to stop: {cause}', { cause }) })
  }

  /** Ends the visit for good. `notice` counts only with the reason `ended`, which `verifyClose` checks. */
  finish(ending: Ending, notice?: EndNotice): void {
    if (this.ending) return
    const { election, serverRecords, audio, connection, features, closeCryptoWorker, redraw } = this.parts
    connection.close()
    for (const feature of features) feature.disconnect?.()
    audio.close()
    closeCryptoWorker()
    election.close(ending.reason === 'removed', ending.reason === 'ended' ? notice : undefined)
    serverRecords.close()
    if (ending.reason === 'ended') this.parts.journal.end(this.parts.date())
    this.phase = 'over'
    this.microphone.update({
      entry: undefined,
      onLine: false,
      outOfTouch: false,
      leavingAllRooms: false,
      keyExposed: false,
    })
    this.ending = ending
    redraw()
  }
}
