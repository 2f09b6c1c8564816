// Simulates a very large meeting on a cluster. The servers' logic, the leader and the encrypted arithmetic are
// real. Time is virtual, and no packet crosses a network.
import assert from 'node:assert/strict'
import { CommandError } from '@sotto/cli/testing'
import { headroomFactor, NO_DEMAND, suiteOf } from '@sotto/he-wasm'
import { compactParametersOf, noiseVariance, TOLERANCE } from '@sotto/he-wasm/testing'
import {
  DEFAULT_SETTINGS as SETTINGS,
  FRAME_HEADER_BYTES,
  SERVER_LIMITS,
  snapshotBytes,
} from '@sotto/protocol'
import { treePositionOf } from '@sotto/sfu-mixer/testing'
import { sum } from 'simple-statistics'
import { SimulatedCluster } from '../testbed/simulation/simulated-cluster.ts'
import { type Actor, inviteFrom, Simulation } from '../testbed/simulation/simulation.ts'
import { StubListener } from './plan/stub-listener.ts'
import { round } from './support/statistics.ts'

const SPEAKERS = 50
const NODE = { cores: 8, mixingThreads: 4, mediaWorkers: 3, share: 0.8, mbits: 1000 }
const CIRCUIT = { mutes: true, roomSlots: 1 }
const HOP_MS = 1
const ARRIVALS = { each: 250, everyMs: 250 }
const STEADY_MS = 4000

const mbits = (bytes: number, ms: number): number => round((8 * bytes) / ms / 1000)

export async function run({ people }: { people: number }): Promise<object> {
  if (people < 2 * SPEAKERS || people > SERVER_LIMITS.people.most)
    throw new CommandError(`Give from ${2 * SPEAKERS} to ${SERVER_LIMITS.people.most} people.`)
  const perNode = peoplePerNode(people)
  const count = Math.ceil(people / Math.min(perNode.byProcessor, perNode.byNetwork))
  const sim = new Simulation({ limits: { people }, recordTraffic: false })
  const cluster = new SimulatedCluster(sim, count)
  cluster.delayMs = HOP_MS
  await sim.run(100)
  const host = sim.host('Host', { sampleRate: SETTINGS.sampleRate })
  const leader = trafficMeterOf(host)
  host.participant.host!.setWaitingRoom(false)
  const invite = inviteFrom(host)
  cluster.entry = count - 1
  const stubs: StubListener[] = []
  const arrive = (upTo: number): void => {
    while (stubs.length < upTo)
      stubs.push(
        new StubListener(cluster.nodes[stubs.length % count]!.hub, sim.scheduler, invite, stubs.length),
      )
  }
  await sim.until(() => host.participant.view.sound === 'on')
  arrive(SPEAKERS - 1)
  await sim.until(() => stubs.every(({ hears }) => hears))
  host.participant.host!.setAudienceOnEntry(true)
  const listener = sim.guest('Listener', invite)

  leader.read()
  while (stubs.length < people - 2) {
    arrive(Math.min(people - 2, stubs.length + ARRIVALS.each))
    await sim.run(ARRIVALS.everyMs)
    if (stubs.length % 1000 < ARRIVALS.each) console.error(`${stubs.length} have come`)
  }
  await sim.until(() => stubs.every(({ hears }) => hears))
  const admission = leader.read()

  const sent = (): number[] =>
    cluster.nodes.map(({ hub }) => hub.stats.clusterBytes.sums + hub.stats.clusterBytes.control)
  const sentBefore = sent()
  const downBefore = stubs.at(-1)!.bytesDown
  const listenerBefore = listener.network.busyMs
  const since = listener.heard.length
  await sim.run(STEADY_MS)
  const steady = leader.read()
  const betweenNodes = sent().map((bytes, i) => bytes - sentBefore[i]!)
  const heard = listener.heard.slice(since)
  assert(
    heard.length > 0 && heard.every(({ voices }) => voices.join() === 'Host'),
    'The farthest listener missed the host',
  )
  const nodeNumbers = cluster.nodes.map(({ number }) => number)
  const { levels } = treePositionOf(1, nodeNumbers)
  const marginFor = (speakers: number): number =>
    round(TOLERANCE / Math.sqrt(noiseVariance(compactParametersOf(SETTINGS), speakers, CIRCUIT)), 1)
  const suite = suiteOf(SETTINGS)
  return {
    simulated: true,
    people: host.participant.view.people.length,
    speakers: SPEAKERS,
    node: NODE,
    peoplePerNode: perNode,
    nodes: count,
    treeLevels: levels,
    bandwidthMbits: {
      toEachPerson: mbits(stubs.at(-1)!.bytesDown - downBefore, STEADY_MS),
      toAllPeople: round(people * mbits(stubs.at(-1)!.bytesDown - downBefore, STEADY_MS), 0),
      fromBusiestNodeToOthers: mbits(Math.max(...betweenNodes), STEADY_MS),
      throughNats: mbits(sum(betweenNodes), STEADY_MS),
    },
    leader: {
      admissionSeconds: round(admission.busyMs / 1000, 1),
      admissionUpMB: round(admission.up / 1e6, 1),
      steadyPercentOfCore: round((100 * steady.busyMs) / STEADY_MS, 1),
      steadyUpMbits: mbits(steady.up, STEADY_MS),
      steadyDownMbits: mbits(steady.down, STEADY_MS),
    },
    listenerPercentOfCore: round((100 * (listener.network.busyMs - listenerBefore)) / STEADY_MS, 1),
    noiseMarginSigmas: marginFor(SPEAKERS),
    delay: {
      hopMs: HOP_MS,
      mostHops: 2 * levels - 1,
      addedByNetworkMs: (2 * levels - 1) * HOP_MS,
    },
    ifAllCouldSpeak: {
      noiseMarginSigmas: marginFor(people),
      mostSpeakers: suite.capacity(CIRCUIT),
      masksMBForEachKey: round((people * suite.maskBytes('live')) / 1e6, 0),
    },
  }
}

/** A node's limits: its CPU, by the costs that `bench load` checks, and its network, by frames and snapshots. */
function peoplePerNode(people: number): { byProcessor: number; byNetwork: number } {
  const shape = { settings: SETTINGS, roomSlots: 1, people, audience: people - SPEAKERS }
  const bytesPerSecond =
    ((FRAME_HEADER_BYTES + suiteOf(SETTINGS).downBytes) * 1000) / SETTINGS.batchMs + 2 * snapshotBytes(people)
  return {
    byProcessor: Math.floor(people * headroomFactor(NODE, shape, NO_DEMAND)),
    byNetwork: Math.floor((NODE.share * NODE.mbits) / mbits(bytesPerSecond, 1000)),
  }
}

/** `read` gives what has crossed the socket, and the time spent on it, since the last reading. */
function trafficMeterOf({ network }: Actor): { read(): { up: number; down: number; busyMs: number } } {
  let bytes = { up: 0, down: 0 }
  network.tamper = (packet) => {
    if (packet.channel === 'socket') bytes[packet.direction] += packet.bytes.length
    return [packet.bytes]
  }
  return {
    read() {
      const reading = { ...bytes, busyMs: network.busyMs }
      bytes = { up: 0, down: 0 }
      network.busyMs = 0
      return reading
    },
  }
}
