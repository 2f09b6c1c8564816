import { createHostRecord, type Profile } from '@sotto/client'
import { suiteOf } from '@sotto/he-wasm'
import { DEFAULT_SETTINGS, FRAME_HEADER_BYTES, type Invite, parseInvite } from '@sotto/protocol'
import { STAND_IN } from '../model/stand-in.ts'
import type { Random } from '../random.ts'
import { Simulation } from '../simulation.ts'
import type { Packet } from '../wire.ts'
import { ChatCheck } from './checks/chat.ts'
import type { Check, Invariant } from './checks/check.ts'
import { CodeCheck } from './checks/codes.ts'
import { FreshnessCheck } from './checks/freshness.ts'
import { MicrophoneCheck } from './checks/microphones.ts'
import { OrderCheck } from './checks/orders.ts'
import { Screens } from './checks/screens.ts'
import { SoundCheck } from './checks/sound.ts'
import type { Coverage } from './coverage.ts'
import { Observer } from './observer.ts'
import { Person, type Stored } from './person.ts'
import { CheatingServer } from './server/server.ts'
import { Tab } from './tab.ts'

const GUESTS = ['Ben', 'Cleo', 'Dev', 'Eve', 'Finn']
const STEP_MS = 20
/** In the stand-in suite, a frame's samples follow the name of its key. */
const SAMPLES_AT = 4

export class Violation extends Error {
  readonly invariant: Invariant

  constructor(invariant: Invariant, message: string) {
    super(message)
    this.invariant = invariant
  }
}

/** One meeting on a cheating server. Time passes only here, with every check made. */
export class World {
  readonly sim = new Simulation({}, undefined, { cryptography: STAND_IN })
  readonly log: string[] = []
  readonly random: Random
  readonly coverage: Coverage
  readonly people: Person[]
  readonly server: CheatingServer
  readonly observer: Observer
  readonly screens = new Screens(this)
  readonly chat = new ChatCheck(this)
  readonly microphones = new MicrophoneCheck(this)
  readonly orders = new OrderCheck(this)
  /** Those that are open. */
  tabs: Tab[] = []
  /** As a leader's screen last showed it. */
  invite: Invite | undefined
  readonly #checks: Check[] = [
    this.screens,
    new SoundCheck(this),
    this.chat,
    new FreshnessCheck(this),
    new CodeCheck(this),
    this.microphones,
    this.orders,
  ]
  readonly #sampleBytes: number
  readonly #tabsOpened = new Map<Person, number>()
  #violation: Violation | undefined

  constructor(random: Random, coverage: Coverage) {
    const settings = { ...DEFAULT_SETTINGS, sampleRate: 8000, muteMasks: random.chance(0.7) } as const
    const { frameSamples, overlapSamples } = suiteOf(settings)
    this.#sampleBytes = 2 * (frameSamples + overlapSamples)
    this.random = random
    this.coverage = coverage
    this.people = [new Person('Ada', createHostRecord(settings)), ...GUESTS.map((name) => new Person(name))]
    this.server = new CheatingServer(this.sim, random, coverage, (tab, { content }) =>
      this.orders.received(tab, content),
    )
    this.observer = new Observer({
      people: this.people,
      now: () => this.now,
      handed: (...what) => this.#checks.forEach((check) => check.handed?.(...what)),
      published: (news) => this.#checks.forEach((check) => check.published?.(news)),
      accepted: (tab, news) => this.orders.accepted(tab, news),
    })
    this.note(`mute masks are ${settings.muteMasks ? 'on' : 'off'}`)
  }

  get now(): number {
    return this.sim.scheduler.now
  }

  get host(): Person {
    return this.people[0]!
  }

  get honestTabs(): Tab[] {
    return this.tabs.filter(({ person }) => !person.altered)
  }

  /** Those at which somebody can do something. */
  get awakeTabs(): Tab[] {
    return this.tabs.filter(({ asleep }) => !asleep)
  }

  /** All who believe that they lead. */
  get leaders(): Tab[] {
    return this.awakeTabs.filter(({ leads }) => leads)
  }

  note(text: string): void {
    this.log.push(`${String(this.now).padStart(7)} ms  ${text}`)
  }

  /** It is thrown after the step. Thrown from here, it would pass for the client's own failure. */
  violate(invariant: Invariant, message: string): void {
    if (this.#violation) return
    this.#violation = new Violation(invariant, message)
    this.note(`VIOLATION (${invariant}): ${message}`)
  }

  /** Joining with an open microphone is its owner's act. */
  open(person: Person, profile: Partial<Profile> = {}, stored: Stored = person.stored.at(-1)!): Tab {
    const number = (this.#tabsOpened.get(person) ?? 0) + 1
    this.#tabsOpened.set(person, number)
    person.invite ??= this.invite
    this.orders.forget(`${person.name} denied`)
    const tab = new Tab({
      sim: this.sim,
      person,
      label: `${person.name}#${number}`,
      profile: { name: person.name, attended: true, ...profile },
      stored,
      hub: (from) => this.server.hubFor(from),
      intercept: (from, packet) => this.#intercept(from, packet),
      voice: (from) => this.microphones.voice(from),
      redrawn: (from) => this.#redrawn(from),
    })
    tab.wire.address = `192.0.2.${1 + this.people.indexOf(person)}`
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

  /** Gives whether the condition came true in time. A cheating server may see to it that it does not. */
  async until(condition: () => unknown, limitMs: number): Promise<boolean> {
    for (const end = this.now + limitMs; !condition() && this.now < end;) await this.run(2 * STEP_MS)
    return Boolean(condition())
  }

  /** Work that is under way finishes, so that none of it runs into the next meeting. */
  async close(): Promise<void> {
    for (const tab of this.tabs.splice(0)) {
      tab.act((participant) => participant.leave())
      await tab.participant.idle()
    }
  }

  #intercept(tab: Tab, packet: Packet): void {
    if (packet.direction === 'up' && packet.channel === 'media' && !tab.person.altered) {
      const body = packet.bytes.subarray(FRAME_HEADER_BYTES)
      const samples = new Int16Array(body.slice(SAMPLES_AT, SAMPLES_AT + this.#sampleBytes).buffer)
      const frame = { key: this.observer.keyOf(body), samples, silent: !samples.some(Boolean) }
      this.coverage.count('progress', frame.silent ? 'silent frames sent' : 'frames of speech sent')
      for (const check of this.#checks) check.sent?.(tab, frame)
    }
    this.server.carry(tab, packet)
  }

  #redrawn(tab: Tab): void {
    const { host, ending } = tab.screen
    if (!tab.person.altered) for (const check of this.#checks) check.redrawn?.(tab)
    if (host && !this.invite) this.invite = parseInvite(host.inviteLink)
    if (!ending || !this.tabs.includes(tab)) return
    this.tabs = this.tabs.filter((other) => other !== tab)
    tab.person.stored.push(tab.stored)
    tab.person.ending = ending.reason
    this.coverage.count('progress', `tabs that ended as ${ending.reason}`)
    if (ending.reason === 'failed') this.violate('no crash', `${tab.label}: ${ending.message}`)
    else if (ending.reason !== 'left') this.note(`(${tab.label} is out: ${ending.reason})`)
  }
}
