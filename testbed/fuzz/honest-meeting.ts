import assert from 'node:assert/strict'
import { createHostRecord, type Host } from '@sotto/client'
import { DEFAULT_SETTINGS, parseInvite } from '@sotto/protocol'
import type { Random } from '../random.ts'
import { decode, type DecodedPacket, type PacketKind } from '../simulation/packets.ts'
import { PLAINTEXT_SUITE } from '../simulation/plaintext-suite.ts'
import type { Packet } from '../simulation/simulated-network.ts'
import { SimulatedPerson } from '../simulation/simulated-person.ts'
import { SimulatedTab } from '../simulation/simulated-tab.ts'
import { Simulation } from '../simulation/simulation.ts'
import { FieldRewriter } from './field-rewriter.ts'

export type Role = 'host' | 'co-host' | 'guest'
export type Phase = (typeof PHASES)[number]

export const PHASES = [
  'connecting',
  'waiting',
  'joined',
  'changing keys',
  'in rooms',
  'reconnecting',
  'host away',
  'polling',
  'lines on',
] as const

const PACKETS_KEPT = 8
const STEP_MS = 20
const LONGEST_WAIT_MS = 15_000

/** Brings a meeting on an honest server to a chosen phase, so that one of its clients can be fuzzed there. */
export class HonestMeeting {
  /** The latest packets of each kind that the server has sent to anyone. */
  readonly recorded = new Map<PacketKind, DecodedPacket[]>()
  readonly rewriter: FieldRewriter
  readonly #sim = new Simulation({ cryptography: PLAINTEXT_SUITE })
  readonly #tabs = new Map<string, SimulatedTab>()

  constructor(random: Random) {
    this.rewriter = new FieldRewriter(random)
  }

  /** Returns the tab that has this role. In the phase `host away`, the co-host is about to take over. */
  async reach(phase: Phase, role: Role): Promise<SimulatedTab> {
    const host = this.#open(
      new SimulatedPerson('host', createHostRecord({ ...DEFAULT_SETTINGS, sampleRate: 8000 })),
    )
    if (phase === 'connecting' && role === 'host') return host
    await this.#until(() => host.screen.phase === 'joined')
    const others = ['co-host', 'guest', 'other'].map((name) => {
      const person = new SimulatedPerson(name)
      person.invite = parseInvite(host.screen.host!.inviteLink)
      return this.#open(person)
    })
    const underTest = this.#tabs.get(role)!
    if (phase === 'connecting') return underTest
    await this.#until(() => host.screen.host!.waiting.length === others.length)
    if (phase === 'waiting') return underTest

    const order = (give: (api: Host) => void): void => host.act((participant) => give(participant.host!))
    const memberOf = (name: string): number => this.#tabs.get(name)!.screen.me!.member
    order((api) => api.admitAll())
    await this.#until(() => others.every(({ screen }) => screen.sound === 'on'))
    order((api) => api.appoint(memberOf('co-host')))
    others.at(-1)!.act((participant) => participant.say('Hello'))
    await this.#until(() => others[0]!.leaderState && underTest.screen.chat.length > 0)

    if (phase === 'changing keys') order((api) => api.remove(memberOf('other')))
    if (phase === 'polling') order((api) => api.startPoll({ question: { kind: 'motion', text: 'Agreed?' } }))
    if (phase === 'lines on') order((api) => api.setPrivateLines(true))
    if (phase === 'reconnecting') underTest.network.reset()
    if (phase === 'in rooms')
      order((api) => {
        api.move(memberOf(role), api.addRoom())
        api.openRooms()
      })
    if (phase === 'host away') {
      host.sleep(false)
      host.network.cut()
      host.network.reset()
      await this.run(4500)
      host.wake()
    }
    await this.run(STEP_MS)
    return underTest
  }

  async run(ms: number): Promise<void> {
    for (const { participant } of this.#tabs.values()) await participant.idle()
    await this.#sim.scheduler.run(ms)
  }

  close(): void {
    for (const tab of this.#tabs.values()) tab.leave()
    this.#sim.hub!.close()
  }

  async #until(condition: () => unknown): Promise<void> {
    for (let ms = 0; !condition(); ms += STEP_MS) {
      assert.ok(ms < LONGEST_WAIT_MS, `An honest meeting gets as far as ${String(condition)}`)
      await this.run(STEP_MS)
    }
  }

  #open(person: SimulatedPerson): SimulatedTab {
    const tab = new SimulatedTab({
      sim: this.#sim,
      person,
      name: person.name,
      profile: { name: person.name, attended: true, muted: true },
      stored: person.stored[0]!,
      hub: () => this.#sim.hub,
      intercept: (to, packet) => this.#carry(to, packet),
      voice: () => 0,
      rendered() {},
    })
    this.#tabs.set(person.name, tab)
    return tab
  }

  #carry(tab: SimulatedTab, packet: Packet): void {
    const decoded = decode(packet)
    assert.ok(decoded, 'Each side sends only what the other can read')
    if (packet.direction === 'down') {
      const earlier = this.recorded.get(decoded.kind) ?? []
      this.recorded.set(decoded.kind, [decoded, ...earlier].slice(0, PACKETS_KEPT))
      this.rewriter.learn(decoded.content)
    }
    tab.interceptor.pass(packet)
  }
}
