import { createHostRecord, type Profile } from '@sotto/client'
import { DEFAULT_SETTINGS, type Invite, parseInvite, readFrame } from '@sotto/protocol'
import type { Random } from '../random.ts'
import { PLAINTEXT_SUITE, uplinkPad, uplinkSamples } from '../simulation/plaintext-suite.ts'
import { RandomMeeting } from '../simulation/random-meeting.ts'
import type { Packet } from '../simulation/simulated-network.ts'
import { type BrowserStorage, SimulatedPerson } from '../simulation/simulated-person.ts'
import { SimulatedTab } from '../simulation/simulated-tab.ts'
import type { CheatingCoverage } from './cheating-coverage.ts'
import { AudioSecrecyCheck } from './checks/audio-secrecy-check.ts'
import { ChatSecrecyCheck } from './checks/chat-secrecy-check.ts'
import { FreshnessCheck } from './checks/freshness-check.ts'
import type { CheckedMeeting, Invariant, InvariantCheck } from './checks/invariant-check.ts'
import { MicrophoneCheck } from './checks/microphone-check.ts'
import { OrderCheck } from './checks/order-check.ts'
import { RoomSecrecyCheck } from './checks/room-secrecy-check.ts'
import { SecurityCodeCheck } from './checks/security-code-check.ts'
import { GroundTruth } from './ground-truth.ts'
import { CheatingServer } from './server/cheating-server.ts'

const GUESTS = ['Ben', 'Cleo', 'Dev', 'Eve', 'Finn']
const STEP_MS = 20
const SETTINGS = { ...DEFAULT_SETTINGS, sampleRate: 8000 } as const

/** Thrown when a check finds that the client has broken one of its guarantees. */
export class InvariantViolation extends Error {
  readonly invariant: Invariant

  constructor(invariant: Invariant, message: string) {
    super(message)
    this.invariant = invariant
  }
}

/** One meeting on a cheating server. Time passes only through `run`, which makes every check at each step. */
export class CheatedMeeting extends RandomMeeting<CheatingCoverage> implements CheckedMeeting {
  readonly people: SimulatedPerson[]
  readonly server: CheatingServer
  readonly truth: GroundTruth
  readonly chat = new ChatSecrecyCheck(this)
  readonly microphones = new MicrophoneCheck(this)
  readonly orders = new OrderCheck(this)
  tabs: SimulatedTab[] = []
  /** The invite link, as a leader's screen last showed it. */
  invite: Invite | undefined
  readonly #checks: InvariantCheck[] = [
    new AudioSecrecyCheck(this),
    new RoomSecrecyCheck(this),
    this.chat,
    new FreshnessCheck(this),
    new SecurityCodeCheck(this),
    this.microphones,
    this.orders,
  ]
  readonly #tabsOpened = new Map<SimulatedPerson, number>()
  #violation: InvariantViolation | undefined

  constructor(random: Random, coverage: CheatingCoverage) {
    super(random, coverage, PLAINTEXT_SUITE)
    const settings = { ...SETTINGS, muteMasks: random.chance(0.7) }
    this.people = [
      new SimulatedPerson('Ada', createHostRecord(settings)),
      ...GUESTS.map((name) => new SimulatedPerson(name)),
    ]
    this.server = new CheatingServer(this.sim, random, coverage, (tab, { content }) =>
      this.orders.received(tab, content),
    )
    this.truth = new GroundTruth({
      people: this.people,
      now: () => this.now,
      keyDelivered: (...what) => this.#checks.forEach((check) => check.keyDelivered?.(...what)),
      published: (published) => this.#checks.forEach((check) => check.published?.(published)),
      accepted: (tab, published) => this.orders.accepted(tab, published),
    })
    this.note(`mute masks are ${settings.muteMasks ? 'on' : 'off'}`)
  }

  get host(): SimulatedPerson {
    return this.people[0]!
  }

  get honestTabs(): SimulatedTab[] {
    return this.tabs.filter(({ person }) => !person.altered)
  }

  get awakeTabs(): SimulatedTab[] {
    return this.tabs.filter(({ asleep }) => !asleep)
  }

  /** Every tab that believes it leads. A cheating server can make that more than one. */
  get leaders(): SimulatedTab[] {
    return this.awakeTabs.filter(({ leads }) => leads)
  }

  /** `run` throws this after the step. Thrown here, it would be caught as the client's own failure. */
  violate(invariant: Invariant, message: string): void {
    if (this.#violation) return
    this.#violation = new InvariantViolation(invariant, message)
    this.note(`VIOLATION (${invariant}): ${message}`)
  }

  /** Opens a tab. Joining with the microphone on counts as its owner's choice to open it. */
  open(
    person: SimulatedPerson,
    profile: Partial<Profile> = {},
    stored: BrowserStorage = person.stored.at(-1)!,
  ): SimulatedTab {
    const number = (this.#tabsOpened.get(person) ?? 0) + 1
    this.#tabsOpened.set(person, number)
    person.invite ??= this.invite
    this.orders.forget(`${person.name} denied`)
    const tab = new SimulatedTab({
      sim: this.sim,
      person,
      name: `${person.name}#${number}`,
      profile: { name: person.name, attended: true, ...profile },
      stored,
      hub: (from) => this.server.hubFor(from),
      intercept: (from, packet) => this.#intercept(from, packet),
      voice: (from) => this.microphones.voice(from),
      rendered: (from) => this.#rendered(from),
    })
    tab.network.address = `192.0.2.${1 + this.people.indexOf(person)}`
    this.tabs.push(tab)
    return tab
  }

  async run(ms: number): Promise<void> {
    for (const end = this.now + ms; this.now < end && !this.#violation;) {
      for (const { participant } of this.tabs) await participant.idle()
      await this.sim.scheduler.run(STEP_MS)
      this.coverage.simulatedMs += STEP_MS
      for (const check of this.#checks) check.step?.()
    }
    if (this.#violation) throw this.#violation
  }

  /** Returns whether the condition came true in time, which a cheating server may prevent. */
  async until(condition: () => unknown, limitMs: number): Promise<boolean> {
    for (const end = this.now + limitMs; !condition() && this.now < end;) await this.run(2 * STEP_MS)
    return Boolean(condition())
  }

  /** Waits for pending work, so that none of it runs during the next meeting. */
  async close(): Promise<void> {
    for (const tab of this.tabs.splice(0)) {
      tab.leave()
      await tab.participant.idle()
    }
  }

  #intercept(tab: SimulatedTab, packet: Packet): void {
    if (packet.direction === 'up' && packet.channel === 'media' && !tab.person.altered) {
      const { body, generation } = readFrame(packet.bytes)
      const samples = uplinkSamples(body, SETTINGS)
      const frame = {
        key: this.truth.keyOf(body, generation),
        samples,
        pad: uplinkPad(body),
        silent: !samples.some(Boolean),
      }
      this.coverage.count('progress', frame.silent ? 'silent frames sent' : 'frames of speech sent')
      for (const check of this.#checks) check.sent?.(tab, frame)
    }
    this.server.carry(tab, packet)
  }

  #rendered(tab: SimulatedTab): void {
    const { host, ending } = tab.screen
    if (!tab.person.altered) for (const check of this.#checks) check.rendered?.(tab)
    if (host && !this.invite) this.invite = parseInvite(host.inviteLink)
    if (!ending || !this.tabs.includes(tab)) return
    this.tabs = this.tabs.filter((other) => other !== tab)
    tab.person.stored.push(tab.stored)
    tab.person.ending = ending.reason
    this.coverage.count('progress', `tabs that ended as ${ending.reason}`)
    if (ending.reason === 'failed') this.violate('no crash', `${tab.name}: ${ending.message}`)
    else if (ending.reason !== 'left') this.note(`(${tab.name} is out: ${ending.reason})`)
  }
}
