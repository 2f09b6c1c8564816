import { AsyncLocalStorage } from 'node:async_hooks'
import { type MeetingView, Participant, type Platform, type Profile } from '@sotto/client'
import { localPlatform } from '@sotto/client/media'
import type { LeaderState } from '@sotto/client/testing'
import type { Hub } from '@sotto/sfu-mixer/core'
import { withMuteOverride } from '../ignore-mutes.ts'
import { PacketInterceptor } from './packet-interceptor.ts'
import { PLAINTEXT_SUITE } from './plaintext-suite.ts'
import { type Packet, SimulatedNetwork } from './simulated-network.ts'
import type { BrowserStorage, Removal, SimulatedPerson } from './simulated-person.ts'
import { APP_URL, type Simulation } from './simulation.ts'

const running = new AsyncLocalStorage<SimulatedTab>()

/** The tab whose code is running. A patched method needs this, since all tabs share it. */
export const currentTab = (): SimulatedTab => running.getStore()!

export interface SimulatedTabOptions {
  sim: Simulation
  person: SimulatedPerson
  /** Tells this tab from the person's other tabs in the log. */
  name: string
  profile: Profile
  stored: BrowserStorage
  hub(tab: SimulatedTab): Hub | undefined
  intercept(tab: SimulatedTab, packet: Packet): void
  /** The value of the microphone's next samples. */
  voice(tab: SimulatedTab): number
  rendered(tab: SimulatedTab): void
}

/** One visit of the real client. Unlike an `Actor`, it can sleep, and a person can have several at once. */
export class SimulatedTab {
  readonly person: SimulatedPerson
  readonly name: string
  readonly network: SimulatedNetwork
  readonly interceptor: PacketInterceptor
  readonly participant: Participant
  /** The removals that it has learnt of. */
  readonly removals: Removal[]
  /** The view as last rendered. A change that the client reports to no subscriber does not show here. */
  screen: MeetingView
  wokeAt = -Infinity
  readonly #options: SimulatedTabOptions
  #sleep: { since: number; clockStops: boolean; backlog: (() => void)[] } | undefined
  #clockBehindMs = 0

  constructor(options: SimulatedTabOptions) {
    const { sim, person, profile, stored } = options
    this.#options = options
    this.person = person
    this.name = options.name
    this.removals = [...stored.removals]
    this.network = new SimulatedNetwork({
      scheduler: sim.scheduler,
      hub: () => options.hub(this),
      observe() {},
      settle: () => this.participant.idle(),
    })
    this.interceptor = new PacketInterceptor({
      network: this.network,
      intercept: (packet) => options.intercept(this, packet),
      enter: (work) => this.#whenAwake(work),
    })
    const record = structuredClone(stored.record)
    this.participant = this.act(() =>
      'meetingKey' in record
        ? Participant.host(this.#platform(), APP_URL, profile, record)
        : Participant.join(this.#platform(), person.invite!, profile, record),
    )
    this.screen = this.participant.view
    this.participant.subscribe(() => {
      this.screen = this.participant.view
      options.rendered(this)
    })
  }

  get asleep(): boolean {
    return this.#sleep !== undefined
  }

  get over(): boolean {
    return this.screen.phase === 'over'
  }

  get leads(): boolean {
    return !this.over && this.participant.host !== undefined
  }

  /** What the browser would store now. */
  get stored(): BrowserStorage {
    const { hostRecord, guestRecord } = this.participant
    return { record: structuredClone(hostRecord ?? guestRecord!), removals: [...this.removals] }
  }

  get leaderState(): LeaderState | undefined {
    return (this.participant.hostRecord ?? this.participant.guestRecord)!.ledger
  }

  /** Runs code as this tab, so that `currentTab` finds it. */
  act<T>(work: (participant: Participant) => T): T {
    return running.run(this, work, this.participant)
  }

  leave(): void {
    this.act((participant) => participant.leave())
  }

  /** `clockStops` imitates systems whose monotonic clock stops during sleep, while the date goes on. */
  sleep(clockStops: boolean): void {
    this.#sleep = { since: this.#options.sim.scheduler.now, clockStops, backlog: [] }
  }

  wake(): void {
    const { since, clockStops, backlog } = this.#sleep!
    this.wokeAt = this.#options.sim.scheduler.now
    if (clockStops) this.#clockBehindMs += this.wokeAt - since
    this.#sleep = undefined
    for (const work of backlog) this.act(work)
  }

  #whenAwake(work: () => void): void {
    if (this.#sleep) this.#sleep.backlog.push(work)
    else this.act(work)
  }

  #now(): number {
    return this.#options.sim.scheduler.now - this.#clockBehindMs
  }

  #after(ms: number, callback: () => void): () => void {
    const due = this.#now() + ms
    let cancelled = false
    const fire = (): void => {
      if (cancelled) return
      if (this.#now() >= due) callback()
      else wait()
    }
    const wait = (): void =>
      void this.#options.sim.scheduler.after(Math.ceil(due - this.#now()), () => {
        this.#whenAwake(fire)
        return this.participant.idle()
      })
    wait()
    return () => void (cancelled = true)
  }

  #platform(): Platform {
    const { sim } = this.#options
    const local = localPlatform(
      {
        cryptosystems: PLAINTEXT_SUITE.cryptosystems,
        now: sim.date,
        every: (ms, pump) => sim.scheduler.every(ms, () => this.asleep || this.act(pump)),
      },
      { microphone: (block) => void block.fill(this.#options.voice(this)) },
    )
    return {
      ...local,
      network: this.interceptor,
      now: () => this.#now(),
      date: sim.date,
      after: (ms, callback) => this.#after(ms, callback),
      openPipeline: (emit) => withMuteOverride(() => this.person.altered, local.openPipeline(emit)),
    }
  }
}
