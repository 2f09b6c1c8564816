import {
  createGuestRecord,
  createHostRecord,
  type GuestRecord,
  type HostRecord,
  Participant,
  type Platform,
  type Profile,
} from '@sotto/client'
import { localPlatform } from '@sotto/client/media'
import type { LocalAudio } from '@sotto/client/node'
import { type Cryptosystems, loadCryptosystems } from '@sotto/he-wasm/member'
import { type Evaluator, loadEvaluators } from '@sotto/he-wasm/mixer'
import {
  DEFAULT_SERVER_LIMITS,
  DEFAULT_SETTINGS,
  type Invite,
  type MachineResources,
  parseInvite,
  type ServerLimits,
  type Settings,
} from '@sotto/protocol'
import { Hub, type HubOptions } from '@sotto/sfu-mixer/core'
import { loadFeatures } from '@sotto/sfu-mixer/testing'
import { withMuteOverride } from '../ignore-mutes.ts'
import { markerOf, markersIn } from '../voice-markers.ts'
import { type Packet, SimulatedNetwork } from './simulated-network.ts'
import { VirtualScheduler } from './virtual-scheduler.ts'

const FIRST_DATE = Date.UTC(2030, 0)
export const APP_URL = 'https://meet.example/'

/** The members' side and the mixer's side of a homomorphic suite. */
export interface Cryptography {
  cryptosystems: Cryptosystems
  createEvaluator: (settings: Settings) => Evaluator
}

export interface SimulationOptions {
  limits?: Partial<ServerLimits>
  /** The token that a host needs to open a meeting. */
  token?: string
  /** The default is the real cryptography. */
  cryptography?: Cryptography
  /** Whether to keep `traffic`, which grows by megabytes a second. */
  recordTraffic?: boolean
  /** The server's resources. Without them it is never too busy. */
  machine?: MachineResources
}

const REAL_CRYPTOGRAPHY: Cryptography = {
  cryptosystems: await loadCryptosystems(),
  createEvaluator: await loadEvaluators(),
}

const features = await loadFeatures()

/** Someone in a simulation, with their device. Their `participant` is replaced when they reload. */
export interface Actor {
  readonly name: string
  /** True for a person in a tab, and false for a bot. */
  readonly attended: boolean | undefined
  readonly network: SimulatedNetwork
  /** The server that they connect to, if it is not the simulation's own. */
  hub?: Hub
  participant: Participant
  talking: boolean
  /** Their client is altered to keep its microphone open, whoever mutes it. */
  ignoresMutes?: boolean
  /** Replaces their voice marker, for tests that need another signal. */
  microphone?: (block: Float32Array, settings: Settings) => void
  /** Every frame that they decrypted, with the names of those who were in it. */
  readonly heard: { tick: number; at: number; voices: string[] }[]
}

/** Runs whole meetings in virtual time. The client, cryptography and server core are the real ones. */
export class Simulation {
  readonly scheduler = new VirtualScheduler()
  readonly actors: Actor[] = []
  /** Every packet that the server has sent or received. */
  readonly traffic: (Packet & { actor: Actor; at: number })[] = []
  hub: Hub | undefined
  /** Chooses the hub for a new connection. */
  route = (actor: Actor, _nodeUrl?: string): Hub | undefined => actor.hub ?? this.hub
  /** How far the date has been put forward, on top of the time that has run. */
  skippedMs = 0
  /** The IP address of the next actor. */
  address = '192.0.2.1'
  /** More inputs or outputs for the audio of the next actors, such as a feature's own speaker. */
  extraAudio = (_actor: Actor): LocalAudio => ({})
  readonly #options: SimulationOptions

  constructor(options: SimulationOptions = {}) {
    this.#options = options
    this.startServer()
    this.scheduler.every(5, () => {
      for (const hub of new Set([this, ...this.actors].map((owner) => owner.hub)))
        hub?.advance(this.scheduler.now)
    })
  }

  readonly date = (): number => FIRST_DATE + this.skippedMs + this.scheduler.now

  createHub(date: () => number = this.date, more: Partial<HubOptions> = {}): Hub {
    const { cryptography: { createEvaluator } = REAL_CRYPTOGRAPHY, token, machine } = this.#options
    const limits = { ...DEFAULT_SERVER_LIMITS, ...this.#options.limits }
    return new Hub({ createEvaluator, features, limits, token, machine, date, ...more })
  }

  startServer(): void {
    this.hub = this.createHub()
  }

  killServer(): void {
    for (const { network } of this.actors) network.cut()
    this.hub = undefined
  }

  restartServer(): void {
    this.killServer()
    this.startServer()
  }

  async run(ms: number): Promise<void> {
    await Promise.all(this.actors.map(({ participant }) => participant.idle()))
    await this.scheduler.run(ms)
  }

  /** Runs until a condition holds, and returns how long that took. */
  async until(condition: () => unknown, limitMs = 15_000): Promise<number> {
    for (let ms = 0; ms <= limitMs; ms += 20) {
      if (condition()) return ms
      await this.run(20)
    }
    throw new Error(`Not within ${limitMs} ms: ${condition.toString()}`)
  }

  host(
    name: string,
    settings: Partial<Settings> = {},
    record?: HostRecord,
    profile: Partial<Profile> = {},
  ): Actor {
    const hosted = record ?? createHostRecord({ ...DEFAULT_SETTINGS, sampleRate: 8000, ...settings })
    return this.#addActor(name, profile, (platform) =>
      Participant.host(platform, APP_URL, { name, ...profile }, hosted),
    )
  }

  guest(
    name: string,
    invite: Invite,
    profile: Partial<Profile> = {},
    record: GuestRecord = createGuestRecord(),
    altered: Partial<Platform> = {},
  ): Actor {
    return this.#addActor(name, profile, (platform) =>
      Participant.join({ ...platform, ...altered }, invite, { name, ...profile }, record),
    )
  }

  /** Starts a meeting, and waits until all guests are admitted and have sound. The first is the host. */
  async meeting(
    names: readonly string[],
    settings: Partial<Settings> = {},
    profile: Partial<Profile> = {},
  ): Promise<Actor[]> {
    const host = this.host(names[0]!, settings, undefined, profile)
    await this.until(() => host.participant.view.sound === 'on')
    const actors = [host, ...names.slice(1).map((name) => this.guest(name, inviteFrom(host), profile))]
    await this.until(() => host.participant.view.host?.waiting.length === names.length - 1)
    host.participant.host!.admitAll()
    await this.until(() => actors.every(({ participant }) => participant.view.sound === 'on'))
    await this.run(1500)
    return actors
  }

  /** Closes someone's tab and opens it again, with what a browser would have kept. */
  reload(actor: Actor, invite: Invite, more: Partial<Profile> = {}): void {
    const { hostRecord, guestRecord, view, conversation, journal } = actor.participant
    const profile = {
      name: actor.name,
      muted: view.muted,
      attended: actor.attended,
      conversation,
      journal,
      ...more,
    }
    actor.participant.leave()
    actor.participant = hostRecord
      ? Participant.host(this.#platform(actor), APP_URL, profile, hostRecord)
      : Participant.join(this.#platform(actor), invite, profile, guestRecord)
  }

  /** Runs for a while, and returns the names that each actor heard in that time. */
  async listen(ms = 400): Promise<Record<string, string>> {
    const since = this.scheduler.now
    await this.run(ms)
    return Object.fromEntries(this.actors.map((actor) => [actor.name, voicesSince(actor, since).join(' ')]))
  }

  #addActor(name: string, { attended }: Partial<Profile>, start: (platform: Platform) => Participant): Actor {
    const { scheduler } = this
    const { recordTraffic = true } = this.#options
    const network = new SimulatedNetwork({
      scheduler,
      hub: (nodeUrl) => this.route(actor, nodeUrl),
      observe: (packet) => recordTraffic && this.traffic.push({ ...packet, actor, at: scheduler.now }),
      settle: () => actor.participant.idle(),
    })
    network.address = this.address
    const actor = { name, attended, network, talking: true, heard: [] } as unknown as Actor
    this.actors.push(actor)
    actor.participant = start(this.#platform(actor))
    return actor
  }

  #platform(actor: Actor): Platform {
    const { scheduler, actors } = this
    const { cryptosystems } = this.#options.cryptography ?? REAL_CRYPTOGRAPHY
    const index = actors.indexOf(actor)
    const microphone = (block: Float32Array, settings: Settings): void =>
      actor.microphone
        ? actor.microphone(block, settings)
        : void block.fill(actor.talking ? markerOf(index) : 0)
    const speaker = (tick: number, samples: Float32Array, settings: Settings): void => {
      const names = actors.map(({ name }) => name)
      actor.heard.push({ tick, at: scheduler.now, voices: markersIn(samples, settings, names) })
    }
    const now = (): number => scheduler.now
    const local = localPlatform(
      { cryptosystems, now, every: (ms, pump) => scheduler.every(ms, pump) },
      { microphone, speaker, ...this.extraAudio(actor) },
    )
    return {
      ...local,
      network: actor.network,
      now,
      date: this.date,
      after: (ms, callback) => scheduler.after(ms, callback),
      openPipeline: (emit) => withMuteOverride(() => actor.ignoresMutes, local.openPipeline(emit)),
    }
  }
}

export function inviteFrom(host: Actor): Invite {
  return parseInvite(host.participant.view.host!.inviteLink)
}

export function voicesSince({ heard }: Actor, since: number): string[] {
  return [...new Set(heard.filter(({ at }) => at > since).flatMap(({ voices }) => voices))].sort()
}

export function memberOf({ participant }: Actor): number {
  return participant.view.me!.member
}
