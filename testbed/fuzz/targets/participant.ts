import assert from 'node:assert/strict'
import { GuestRecord, HostRecord } from '@sotto/client'
import { CloseReason, DismissReason } from '@sotto/protocol'
import type { Random } from '../../random.ts'
import { type DecodedPacket, encode } from '../../simulation/packets.ts'
import type { Packet } from '../../simulation/simulated-network.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Harness, Target } from '../fuzzer.ts'
import { HonestMeeting, type Phase, PHASES, type Role } from '../honest-meeting.ts'
import { mutateBytes } from '../mutate-bytes.ts'
import { mutateMessage } from '../mutate-value.ts'
import { SERVER_MESSAGES } from '../sample-messages.ts'

/** A meeting does not stay in its phase, so a new one starts after this many inputs. */
const INPUTS_PER_MEETING = 100
/** Reasons for a close that only a leader's signature can back. A server may say `full` by itself. */
const SIGNED_REASONS: string[] = [...DismissReason.options.filter((reason) => reason !== 'full'), 'ended']

interface Input extends Packet {
  phase: Phase
}

/** Fuzzes a whole client in a meeting, with hostile packets made from earlier ones and from samples. */
export class ParticipantHarness implements Harness<Input> {
  readonly #random: Random
  readonly #role: Role
  #meetings: number
  #current: { meeting: HonestMeeting; tab: SimulatedTab; phase: Phase; inputsLeft: number } | undefined

  constructor(random: Random, role: Role) {
    this.#random = random
    this.#role = role
    this.#meetings = random.below(PHASES.length)
  }

  async next(): Promise<Input> {
    if (!this.#current || this.#current.tab.over || this.#current.inputsLeft-- === 0) await this.#startAgain()
    const { meeting, phase } = this.#current!
    const random = this.#random
    const packet = this.#pick(meeting)
    const { direction, channel, bytes, content } = random.oneIn(2)
      ? (meeting.rewriter.rewrite(packet)?.packet ?? packet)
      : packet
    if (!random.oneIn(3)) return { phase, direction, channel, bytes }
    const mutated = channel === 'media' ? mutateBytes(bytes, random) : mutateMessage(content, random)
    return { phase, direction, channel, bytes: mutated }
  }

  /** No time passes between the two readings of the client's state, so only the input can have changed it. */
  async feed(input: Input): Promise<boolean> {
    const { meeting, tab } = this.#current!
    const [before, screen, dropped] = [secretsOf(tab), tab.screen, droppedBy(tab)]
    tab.interceptor.pass(input)
    await tab.participant.idle()
    const accepted = droppedBy(tab) === dropped
    const { securityCode, ending } = tab.screen
    assert.deepEqual(secretsOf(tab), before)
    assert.ok(
      screen.changingKeys || !screen.securityCode || [screen.securityCode, undefined].includes(securityCode),
      'The key stays',
    )
    // This reason needs no signature: only the server can see two devices claim the lead with one key.
    const displaced = ending?.reason === 'replaced' && this.#role !== 'guest'
    assert.ok(
      displaced || !SIGNED_REASONS.includes(ending?.reason ?? ''),
      `Nobody signed "${ending?.reason}"`,
    )
    await meeting.run(this.#random.oneIn(50) ? 600 : this.#random.below(12))
    assert.notEqual(tab.screen.ending?.reason, 'failed', tab.screen.ending?.message)
    ;(this.#role === 'host' ? HostRecord : GuestRecord).parse(JSON.parse(JSON.stringify(tab.stored.record)))
    return accepted
  }

  async #startAgain(): Promise<void> {
    this.#current?.meeting.close()
    const [meeting, phase] = [new HonestMeeting(this.#random), PHASES[this.#meetings++ % PHASES.length]!]
    const tab = await meeting.reach(phase, this.#role)
    this.#current = { meeting, phase, tab, inputsLeft: INPUTS_PER_MEETING }
  }

  #pick(meeting: HonestMeeting): DecodedPacket {
    const random = this.#random
    const recorded = random.oneIn(8)
      ? meeting.recorded.get('down frame')
      : random.pick([...meeting.recorded.values()])
    if (recorded && random.chance(0.6)) return random.pick(recorded)
    const sample = meeting.rewriter.plausible(random.pick(SERVER_MESSAGES))
    if (sample.type === 'closed') sample.reason = random.pick(CloseReason.options)
    return encode('down', sample)
  }
}

function droppedBy({ participant }: SimulatedTab): number {
  return Object.values(participant.dropped).reduce((sum, count) => sum + count, 0)
}

/** The state that only a signed or sealed message, or the owner, may change. */
function secretsOf({ stored: { record }, leaderState, screen }: SimulatedTab): object {
  return {
    identity: record.identity,
    trust: 'meetingKey' in record ? [record.meetingKey, record.charter, record.settings] : record.credentials,
    hostKey: screen.hostKey,
    entryRules: leaderState && [
      leaderState.links,
      leaderState.permit,
      leaderState.locked,
      leaderState.waitingRoom,
      leaderState.muteOnEntry,
    ],
    people: leaderState?.people
      .map(({ signingKey, member, muted, removed }) => [signingKey, member, muted, removed].join())
      .sort(),
    chat: screen.chat.map(({ name, text }) => [name, text]),
    muted: screen.muted,
  }
}

export const PARTICIPANT_TARGETS: Target[] = (['guest', 'co-host', 'host'] as const).map((role) => ({
  name: `Participant, as a ${role}`,
  oneIn: 2,
  open: (random) => new ParticipantHarness(random, role),
}))
