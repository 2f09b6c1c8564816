import { equalBytes } from '@noble/curves/utils.js'
import {
  type EndNotice,
  explainLimit,
  type OfType,
  type ServerMessage,
  type Settings,
  type Snapshot,
} from '@sotto/protocol'
import { Microphone } from '../../media/microphone.ts'
import type { Ending } from '../../transport/ending.ts'
import type { ClosedMessage } from '../../transport/server-transport.ts'
import type { HeldKeys } from '../member/member.ts'
import type { PairChannel } from '../pair-channel.ts'
import { MicrophoneController } from './microphone-controller.ts'
import type { VisitParts } from './visit-parts.ts'

export type Phase = 'connecting' | 'waiting' | 'joined' | 'reconnecting' | 'over'

/** The public `Profile` explains these. */
export interface VisitOptions {
  name: string
  muted: boolean
  attended: boolean
  deaf: boolean
  evenIfEnded: boolean
}

/** The life cycle of one person's stay in a meeting: entering, joining, reconnecting and leaving. */
export class Visit {
  phase: Phase = 'connecting'
  ending: Ending | undefined
  /** The server's number for the latest connection. */
  seat = 0
  readonly microphone: Microphone
  readonly microphoneController: MicrophoneController
  readonly #parts: VisitParts
  readonly #options: VisitOptions
  /** It holds only until the first seat, so that a reconnection never enters a meeting that has ended. */
  #evenIfEnded: boolean
  /** The session of the last snapshot that listed this person. */
  #session: Uint8Array | undefined

  constructor(parts: VisitParts, options: VisitOptions) {
    this.#parts = parts
    this.#options = options
    this.#evenIfEnded = options.evenIfEnded
    this.microphone = new Microphone(options.muted, options.attended, parts.elapsed())
    this.microphoneController = new MicrophoneController(
      this.microphone,
      parts,
      () => this.phase === 'joined',
    )
  }

  get leaderAway(): boolean {
    const { liveness, elapsed } = this.#parts
    return this.phase === 'joined' ? liveness.leaderAway(elapsed()) : liveness.vacant
  }

  /** The keys that encrypt this person's voice. For someone who sends no frames, the newest keys. */
  get keysInUse(): HeldKeys | undefined {
    const { member, audio } = this.#parts
    if (this.phase !== 'joined') return undefined
    const sendsNothing = this.#options.deaf || audio.settings?.switchboard
    return sendsNothing ? member.lastSnapshot?.keys : audio.keys.inUse
  }

  /** Brings the microphone up to date, and then redraws. */
  update(): void {
    this.microphoneController.apply()
    this.#parts.redraw()
  }

  /**
   * Like `update`, and also the only way by which what is heard or spoken reaches the view. A redraw can
   * delay a message, which the server could notice, so this is called at a fixed pace and never because of
   * the sound.
   */
  refresh(): void {
    const { audio } = this.#parts
    audio.refresh()
    this.microphone.notePause(audio.quietMs)
    this.update()
  }

  handleHello({ challenge, limits }: OfType<ServerMessage, 'hello'>): void {
    const { member, election } = this.#parts
    member.limits = limits
    if (this.#options.name.length <= limits.nameLength) return election.enter(challenge, this.#evenIfEnded)
    this.finish({ reason: 'limit', message: explainLimit({ name: 'nameLength', value: limits.nameLength }) })
  }

  handlePresence(message: OfType<ServerMessage, 'presence'>): void {
    const { liveness, trust, election } = this.#parts
    liveness.presence = message.presence
    if (this.phase === 'connecting' && !trust.meetingKey) this.phase = 'waiting'
    election.receive(message)
  }

  handleSeated({ seat, token, restored }: OfType<ServerMessage, 'seated'>): void {
    const { member, election } = this.#parts
    this.#evenIfEnded = false
    this.seat = seat
    election.setSeatToken(token)
    if (restored && member.restore()) this.startAudio(member.admission!.welcome.charter.settings, true)
  }

  /** `restored` means that the server has kept this person's seat, so the old keys still apply. */
  startAudio(settings: Settings, restored: boolean): void {
    if (this.#options.deaf) return
    this.#parts.audio.start(settings, restored)
    this.#parts.connection.openMedia(settings, this.#parts.audio.sideFormat)
  }

  /** Passes an authentic snapshot to each part. The microphone reads it before its keys are installed. */
  handleSnapshot(snapshot: Snapshot, keys: HeldKeys, pair: PairChannel): void {
    const { member, election, liveness, audio, connection, features, elapsed } = this.#parts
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
    audio.setRoster(
      directory.roster.map((one) => one.member),
      election.leader !== undefined,
    )
    this.refresh()
  }

  /** Whether a leader really made the decision that the server gives as its reason for closing. */
  verifyClose(closed: ClosedMessage): boolean {
    const { member, election } = this.#parts
    if (closed.reason === 'ended') return closed.notice !== undefined && election.isEndedBy(closed.notice)
    // Only the server can see two devices claim the lead with one key, so nobody signs that. A lie about it
    // achieves no more than dropping the connection would.
    return (closed.reason === 'replaced' && election.claimsLead) || member.isDismissedBy(closed)
  }

  /** The connection was lost, and another will be tried. */
  interrupt(): void {
    const { member, election, audio, features, tasks } = this.#parts
    audio.stop()
    for (const feature of features) feature.disconnect?.()
    election.disconnect()
    // Queued, so that a welcome that is being decrypted now cannot bring the old admission back afterwards.
    tasks.queue(async () => member.disconnect())
    if (this.phase === 'joined') this.phase = 'reconnecting'
    this.update()
  }

  fail(cause: string): void {
    this.finish({ reason: 'failed', message: `Sotto had to stop: ${cause}` })
  }

  /** Ends the visit for good. `notice` counts only with the reason `ended`, which `verifyClose` checks. */
  finish(ending: Ending, notice?: EndNotice): void {
    if (this.ending) return
    const { election, serverRecords, audio, connection, features, closeCryptoWorker, redraw } = this.#parts
    connection.close()
    for (const feature of features) feature.disconnect?.()
    audio.close()
    closeCryptoWorker()
    election.close(ending.reason === 'removed', ending.reason === 'ended' ? notice : undefined)
    serverRecords.close()
    this.phase = 'over'
    this.microphone.update({ entry: undefined, onLine: false, outOfTouch: false, leavingAllRooms: false })
    this.ending = ending
    redraw()
  }
}
