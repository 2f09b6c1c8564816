import { setTimeout as sleep } from 'node:timers/promises'
import { Kvm } from '@nats-io/kv'
import { connect } from '@nats-io/transport-node'
import { CommandError } from '@sotto/cli/testing'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { decode, Lease } from '@sotto/sfu-mixer/testing'
import { type HeardFrame, openRooms, startBotMeeting } from '../testbed/bots/bot-meeting.ts'
import { type NatsServer, startNats } from '../testbed/processes/nats.ts'
import { type ServerProcess, spawnServer } from '../testbed/processes/sotto-server.ts'
import { median, quantile, round } from './support/statistics.ts'
import { until } from './support/until.ts'

/** The main room first. People are dealt to the nodes in this order, so every room spans nodes. */
const ROOMS = [
  ['Ada', 'Ben'],
  ['Cleo', 'Dev', 'Eli'],
  ['Fay', 'Gus', 'Hal', 'Ivy'],
]
const NAMES = ROOMS.flat()
/** Both are muted by the host. Hal's client ignores that. */
const MUTED = ['Eli', 'Hal']
const MEASURE_MS = 10_000
const { batchMs } = DEFAULT_SETTINGS

const audibleTo = (name: string): string[] =>
  ROOMS.find((room) => room.includes(name))!.filter((other) => other !== name && !MUTED.includes(other))

export async function run({ nodes: count }: { nodes: number }): Promise<object> {
  if (count < 2 || count > NAMES.length) throw new CommandError(`Give from 2 to ${NAMES.length} nodes.`)
  await using nats = await startNats()
  await using stack = new AsyncDisposableStack()
  const start = async (): Promise<ServerProcess> =>
    stack.adopt(await spawnServer(0, '--cluster', nats.url), (node) => node.stop())
  const nodes: ServerProcess[] = []
  while (nodes.length < count) nodes.push(await start())

  console.error('Everyone on one node')
  const together = await ClusterMeeting.open(nats, () => nodes[0]!.url)
  const alone = await together.measure()
  together.leave()

  console.error(`On ${count} nodes`)
  const meeting = stack.adopt(await ClusterMeeting.open(nats, (i) => nodes[i % count]!.url), (opened) =>
    opened.leave(),
  )
  const spread = await meeting.measure()
  const recovery: Record<string, number> = {}
  for (const [which, index] of [
    ['guests', 1],
    ['host', 0],
  ] as const) {
    console.error(`Killing the node of the ${which}`)
    await nodes[index]!.stop('SIGKILL')
    recovery[which] = await meeting.secondsUntilWhole()
    nodes.push(await start())
    await sleep(2000)
  }
  return {
    nodes: count,
    people: NAMES.length,
    framesChecked: together.frames + meeting.frames,
    wrongFrames: together.wrongFrames + meeting.wrongFrames,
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
  /** From a tick's end to its decryption. */
  medianMs: number
  p95Ms: number
  /** Frames with every voice that they should have. */
  wholePercent: number
  natsBytesPerSecond: number
}

/** A frame is wrong if it has a voice that it must not have, or anything that is no voice, or fails its check words. */
class ClusterMeeting {
  frames = 0
  #wrongFrames = 0
  #troupe!: Awaited<ReturnType<typeof startBotMeeting>>
  readonly #nats: NatsServer
  readonly #latest = new Map<string, HeardFrame>()
  #spell: (HeardFrame & { whole: boolean })[] | undefined

  private constructor(nats: NatsServer) {
    this.#nats = nats
  }

  static async open(nats: NatsServer, entryOf: (index: number) => string): Promise<ClusterMeeting> {
    const meeting = new ClusterMeeting(nats)
    const onHeard = (name: string, heard: HeardFrame): void => meeting.#hear(name, heard)
    const troupe = (meeting.#troupe = await startBotMeeting(entryOf(0), {
      names: NAMES,
      altered: ['Hal'],
      entryOf,
      onHeard,
    }))
    openRooms(troupe, ROOMS, MUTED)
    await meeting.secondsUntilWhole()
    await sleep(2000)
    return meeting
  }

  get wrongFrames(): number {
    return this.#troupe.participants.reduce(
      (sum, { dropped }) => sum + (dropped.check ?? 0),
      this.#wrongFrames,
    )
  }

  async measure(): Promise<Measurement> {
    const watcher = await connect({ servers: this.#nats.url })
    const leases = await new Kvm(watcher).open('sotto-leases')
    const { origin } = decode(
      Lease,
      (await leases.get(Buffer.from(this.#troupe.invite.meeting).toString('hex')))!.value,
    ) as Lease
    // Listening in costs NATS a copy, so bytes are counted apart from the delay.
    const spell: (HeardFrame & { whole: boolean })[] = (this.#spell = [])
    await sleep(MEASURE_MS)
    const delays = spell.map(({ tick, at }) => performance.timeOrigin + at - origin - (tick + 1) * batchMs)
    const whole = spell.filter((frame) => frame.whole).length
    let bytes = 0
    watcher.subscribe('sotto.node.*', { callback: (_, { data }) => void (bytes += data.length) })
    await sleep(2000)
    await watcher.close()
    return {
      medianMs: round(median(delays), 1),
      p95Ms: round(quantile(delays, 0.95), 1),
      wholePercent: round(Math.min(100, (100 * whole * batchMs) / (MEASURE_MS * NAMES.length)), 1),
      natsBytesPerSecond: bytes / 2,
    }
  }

  /** Until everyone hears everyone whom they should. Frames that were already on their way do not count. */
  async secondsUntilWhole(): Promise<number> {
    const start = performance.now()
    await sleep(200)
    this.#latest.clear()
    await until(() => NAMES.every((name) => this.#latest.get(name)?.voices.join() === audibleTo(name).join()))
    return round((performance.now() - start) / 1000)
  }

  leave(): void {
    this.#troupe.leave()
  }

  #hear(name: string, heard: HeardFrame): void {
    this.#latest.set(name, heard)
    if (!this.#spell) return
    const audible = audibleTo(name)
    this.frames++
    this.#wrongFrames += Number(heard.voices.some((voice) => !audible.includes(voice)))
    this.#spell.push({ ...heard, whole: heard.voices.length === audible.length })
  }
}
