import type { MeetingView } from '@sotto/client'
import { type Invite, readFrame, type Settings } from '@sotto/protocol'
import type { Random } from '../random.ts'
import { messageIn } from '../simulation/packets.ts'
import { RandomMeeting } from '../simulation/random-meeting.ts'
import type { Packet } from '../simulation/simulated-network.ts'
import { type Actor, type Cryptography, inviteFrom } from '../simulation/simulation.ts'
import { AudibilityChecker, type Clocks, ModelMismatch } from './audibility-checker.ts'
import type { ModelCoverage } from './model-coverage.ts'
import { type ModelPerson, ReferenceModel } from './reference-model.ts'
import { ReplicationTracker } from './replication-tracker.ts'

const NAMES = ['Ada', 'Ben', 'Cleo', 'Dev', 'Eve', 'Finn', 'Gus']
const STEP_MS = 20
/** The time from a new connection, or a new leader, until the knocks have been answered. */
export const KNOCK_MS = 140
/** The longest that a client waits between two attempts to connect. */
export const RETRY_MS = 820
/** A new leader cannot change the masks of the previous epoch. Its own epoch is in force within this time. */
const FIRST_EPOCH_MS = 3600
/** A `leading` message is shorter than this, so longer ones need not be decoded. */
const SHORT_MESSAGE_BYTES = 400

/** What the test knows about someone's device. */
class ModelDevice {
  readonly actor: Actor
  openedAt = 0
  /** Nothing passes in either direction, and the server is not told. */
  frozen = false
  lossyUntil = 0
  /** The epoch of the last frame that was sent to it. */
  epoch = 0
  /** It has led or may lead, so it holds leader state and may claim the lead. */
  holdsLeaderState = false
  /** Someone has taken the lead since the meeting last converged. */
  leaderIsNew = false
  /**
   * It may close its own microphone: if it missed an order, a new leader's first snapshot differs from the
   * last that it saw, and it cannot tell that from an order that the leader forgot.
   */
  mayAutoMute = false

  constructor(actor: Actor) {
    this.actor = actor
  }
}

/** Runs a simulated meeting beside its reference model. Time passes in `run`, which checks every frame. */
export class ModelCheckedMeeting extends RandomMeeting<ModelCoverage> {
  readonly model = new ReferenceModel(NAMES)
  readonly replication = new ReplicationTracker(this.model)
  readonly clocks: Clocks = { wall: 0, led: 0, masks: 0 }
  /** Every invite link that the meeting has had. */
  readonly invites: Invite[] = []
  readonly devices = new Map<ModelPerson, ModelDevice>()
  readonly checker: AudibilityChecker
  readonly settings: Pick<Settings, 'muteMasks'>
  lastLeader = this.model.host
  ledSince = 0
  #leadingTab: Actor['participant'] | undefined

  constructor(random: Random, coverage: ModelCoverage, cryptography: Cryptography | undefined) {
    super(random, coverage, cryptography)
    this.checker = new AudibilityChecker(this.model, coverage)
    this.settings = { muteMasks: random.chance(0.85) }
  }

  get leaderHasEpoch(): boolean {
    return this.now > this.ledSince + FIRST_EPOCH_MS
  }

  deviceOf(person: ModelPerson): ModelDevice {
    return this.devices.get(person)!
  }

  viewOf(person: ModelPerson): MeetingView {
    return this.deviceOf(person).actor.participant.view
  }

  /** Opens someone's tab, with what their browser kept from the last one. */
  openTab(person: ModelPerson): void {
    const invite = this.invites[person.link]!
    if (this.devices.has(person)) this.sim.reload(this.deviceOf(person).actor, invite)
    else if (person.role === 'host') this.#addDevice(person, this.sim.host(person.name, this.settings))
    else this.#addDevice(person, this.sim.guest(person.name, invite))
    this.deviceOf(person).openedAt = this.now
    this.knock(person)
  }

  knock(person: ModelPerson): void {
    this.replication.reconnects(person, this.now)
    this.#noticeAdmissions(() => this.model.knock(person))
  }

  noteOrder(): void {
    this.replication.ordered(this.now)
    for (const [person, device] of this.devices)
      device.mayAutoMute ||= device.leaderIsNew && !this.replication.hasArrived(person, this.now)
  }

  setSelfMuted(person: ModelPerson, on: boolean): void {
    const { actor } = this.deviceOf(person)
    person.selfMuted = on
    actor.participant.setMuted(on)
    if (actor.ignoresMutes) actor.talking = !on
  }

  async run(ms: number): Promise<void> {
    const { model, checker, clocks } = this
    checker.update(clocks)
    for (const end = this.now + ms; this.now < end;) {
      await this.sim.run(STEP_MS)
      this.coverage.simulatedMs += STEP_MS
      clocks.wall = this.now
      if (model.leader) clocks.led += STEP_MS
      if (model.leader && this.leaderHasEpoch) clocks.masks += STEP_MS
      this.replication.advance(this.now)
      checker.update(clocks)
      for (const [person, { actor, epoch, mayAutoMute }] of this.devices) {
        if (actor.heard.length > 0) checker.check(person, actor.heard.splice(0), epoch, clocks)
        if (mayAutoMute && actor.participant.view.mutedBy) this.#reopenMicrophone(person)
      }
    }
  }

  /** Runs until `findProblem` has found nothing for `holdMs`. Throws if a problem outlasts `limitMs`. */
  async runUntilResolved(findProblem: () => string | undefined, limitMs: number, holdMs = 0): Promise<void> {
    const deadline = this.now + limitMs
    for (let resolvedSince = this.now; ; await this.run(2 * STEP_MS)) {
      const problem = findProblem()
      if (problem && this.now > deadline) throw new ModelMismatch(`After ${limitMs} ms, ${problem}`)
      if (problem) resolvedSince = this.now
      else if (this.now >= resolvedSince + holdMs) return
    }
  }

  copyInvite(): void {
    this.invites.push(inviteFrom(this.deviceOf(this.model.leader!).actor))
  }

  close(): void {
    for (const { participant } of this.sim.actors) participant.leave()
    this.sim.hub?.close()
  }

  #addDevice(person: ModelPerson, actor: Actor): void {
    const device = new ModelDevice(actor)
    device.holdsLeaderState = person.role === 'host'
    this.devices.set(person, device)
    actor.ignoresMutes = this.settings.muteMasks && this.random.chance(0.4)
    if (actor.ignoresMutes) this.note(`${person.name}'s client ignores mutes`)
    actor.network.tamper = (packet) => (this.#passes(person, device, packet) ? [packet.bytes] : [])
  }

  #passes(person: ModelPerson, device: ModelDevice, packet: Packet): boolean {
    const { channel, direction, bytes } = packet
    if (device.frozen) return false
    if (channel === 'media') {
      if (direction === 'down') device.epoch = readFrame(bytes).epoch
      return this.now >= device.lossyUntil || this.random.chance(0.6)
    }
    const mayGrantLead =
      direction === 'down' && bytes.length < SHORT_MESSAGE_BYTES && person.presence !== 'out'
    const message = mayGrantLead && device.holdsLeaderState ? messageIn(packet) : undefined
    if (message?.type === 'leading') this.#lead(person, message.lastEra === 0)
    return true
  }

  /** The model learns only this from the simulation: who leads, and whether the server knows of no earlier leader. */
  #lead(leader: ModelPerson, isFirst: boolean): void {
    this.note(`(${leader.name} leads)`)
    if (leader.role === 'guest') throw new ModelMismatch(`${leader.name} leads without the right to`)
    if (leader !== this.lastLeader) this.coverage.changesOfLeader++
    const tab = this.deviceOf(leader).actor.participant
    if (tab !== this.#leadingTab)
      this.model.lockIsOld = this.model.locked && isFirst && leader.role === 'host'
    this.#leadingTab = tab
    this.lastLeader = leader
    this.ledSince = this.now
    for (const [person, device] of this.devices) {
      device.leaderIsNew = true
      // A leader's own mute takes the place of the host's, so that they are not heard unawares.
      device.mayAutoMute ||= this.replication.isBehind(person) || (person === leader && leader.hostMuted)
      this.replication.reconnects(person, this.now)
    }
    this.#noticeAdmissions(() => this.model.lead(leader))
  }

  /** Admitting a stranger changes the leader state, so it counts as an order. */
  #noticeAdmissions(change: () => void): void {
    const strangers = this.model.people.filter(({ known }) => !known)
    change()
    if (strangers.some(({ known }) => known)) this.replication.ordered(this.now + KNOCK_MS)
  }

  #reopenMicrophone(person: ModelPerson): void {
    this.note(`(${person.name} was muted automatically, and opens the microphone again)`)
    this.checker.excuseGaps(person)
    this.setSelfMuted(person, person.selfMuted)
  }
}
