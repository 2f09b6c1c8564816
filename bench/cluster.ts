import { setTimeout as sleep } from 'node:timers/promises'
import { Kvm } from '@nats-io/kv'
import { connect } from '@nats-io/transport-node'
import { CommandError } from '@sotto/cli/testing'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { decode, Lease } from '@sotto/sfu-mixer/testing'
import type { BotMeeting, HeardFrame } from '../testbed/bots/bot-meeting.ts'
import { type NatsServer, startNats } from '../testbed/processes/nats.ts'
import { type ServerProcess, spawnServer } from '../testbed/processes/sotto-server.ts'
import { RoomScenario } from './support/room-scenario.ts'
import { median, quantile, round } from './support/statistics.ts'

/** People are dealt to the nodes in this order, so every room spans nodes. */
const SCENARIO = new RoomScenario([
  ['Ada', 'Ben'],
  ['Cleo', 'Dev', 'Eli'],
  ['Fay', 'Gus', 'Hal', 'Ivy'],
])
const PEOPLE = SCENARIO.names.length
const IN_FLIGHT_MS = 200
const MEASURE_MS = 10_000
const { batchMs } = DEFAULT_SETTINGS

/** Holds the same meeting on one node and then across several, compares the delays, and then kills nodes. */
export async function run({ nodes: count }: { nodes: number }): Promise<object> {
  if (count < 2 || count > PEOPLE) throw new CommandError(`Give from 2 to ${PEOPLE} nodes.`)
  await using nats = await startNats()
  await using stack = new AsyncDisposableStack()
  const start = async (): Promise<ServerProcess> =>
    stack.adopt(await spawnServer(0, '--cluster', nats.url), (node) => node.stop())
  const nodes: ServerProcess[] = []
  while (nodes.length < count) nodes.push(await start())

  console.error('Everyone on one node')
  const oneNode = await ClusterMeeting.open(() => nodes[0]!.url)
  const alone = await oneNode.measure(nats)
  oneNode.leave()

  console.error(`On ${count} nodes`)
  const meeting = await ClusterMeeting.open((i) => nodes[i % count]!.url)
  stack.defer(() => meeting.leave())
  const spread = await meeting.measure(nats)
  const recovery: Record<string, number> = {}
  for (const [which, index] of Object.entries({ guests: 1, host: 0 })) {
    console.error(`Killing the node of the ${which}`)
    await nodes[index]!.stop('SIGKILL')
    recovery[which] = await SCENARIO.secondsUntilSound(IN_FLIGHT_MS)
    nodes.push(await start())
    await sleep(2000)
  }
  return {
    nodes: count,
    people: PEOPLE,
    framesChecked: oneNode.frames + meeting.frames,
    wrongFrames: oneNode.wrongFrames + meeting.wrongFrames,
    recoverySeconds: Math.max(...Object.values(recovery)),
    recoverySecondsByNode: recovery,
    addedDelayMs: round(spread.medianMs - alone.medianMs, 1),
    addedDelayP95Ms: round(spread.p95Ms - alone.p95Ms, 1),
    bytesBetweenNodesPerSecond: spread.natsBytesPerSecond,
    onOneNode: alone,
    onAllNodes: spread,
  }
}

interface Measurement {
  /** From the end of a tick until a listener has decrypted its frame. */
  medianMs: number
  p95Ms: number
  /** Frames with every voice that they should have. */
  wholePercent: number
  natsBytesPerSecond: number
}

/**
 * The bots' meeting on a cluster, with a check of every frame that they hear. A frame is wrong if it holds
 * anything but voices that the listener may hear, or fails its check words.
 */
class ClusterMeeting {
  frames = 0
  #wrongFrames = 0
  #bots!: BotMeeting
  #measured: (HeardFrame & { whole: boolean })[] | undefined

  static async open(entryOf: (index: number) => string): Promise<ClusterMeeting> {
    const meeting = new ClusterMeeting()
    meeting.#bots = await SCENARIO.start(entryOf, (name, frame) => meeting.#handleFrame(name, frame))
    await SCENARIO.secondsUntilSound(IN_FLIGHT_MS)
    await sleep(2000)
    return meeting
  }

  get wrongFrames(): number {
    return this.#bots.participants.reduce((sum, { dropped }) => sum + (dropped.check ?? 0), this.#wrongFrames)
  }

  async measure(nats: NatsServer): Promise<Measurement> {
    const watcher = await connect({ servers: nats.url })
    const leases = await new Kvm(watcher).open('sotto-leases')
    const lease = await leases.get(Buffer.from(this.#bots.invite.meeting).toString('hex'))
    const { origin } = decode(Lease, lease!.value) as Lease
    const measured: (HeardFrame & { whole: boolean })[] = (this.#measured = [])
    await sleep(MEASURE_MS)
    const delays = measured.map(({ tick, at }) => performance.timeOrigin + at - origin - (tick + 1) * batchMs)
    const whole = measured.filter((frame) => frame.whole).length
    // A subscription makes NATS copy every message, so bytes are counted only after the delay is measured.
    let bytes = 0
    watcher.subscribe('sotto.node.*', { callback: (_, { data }) => void (bytes += data.length) })
    await sleep(2000)
    await watcher.close()
    return {
      medianMs: round(median(delays), 1),
      p95Ms: round(quantile(delays, 0.95), 1),
      wholePercent: round(Math.min(100, (100 * whole * batchMs) / (MEASURE_MS * PEOPLE)), 1),
      natsBytesPerSecond: bytes / 2,
    }
  }

  leave(): void {
    this.#bots.leave()
  }

  #handleFrame(name: string, heard: HeardFrame): void {
    if (!this.#measured) return
    const audible = SCENARIO.audibleTo(name)
    this.frames++
    this.#wrongFrames += Number(heard.voices.some((voice) => !audible.includes(voice)))
    this.#measured.push({ ...heard, whole: heard.voices.length === audible.length })
  }
}
