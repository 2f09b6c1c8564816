import { setTimeout as sleep } from 'node:timers/promises'
import { CommandError } from '@sotto/cli/testing'
import { createHostRecord, Participant } from '@sotto/client'
import { type CpuDemand, demandOf, suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { DEFAULT_SETTINGS, parseInvite } from '@sotto/protocol'
import { USUAL_LOAD_PERCENT } from '@sotto/sfu-mixer/testing'
import { sum } from 'simple-statistics'
import { spawnServer, workerOf } from '../testbed/processes/sotto-server.ts'
import { measureOpusCrowd } from './load/opus-crowd.ts'
import { MAX_PEOPLE, MixVerifier } from './load/patterns.ts'
import { type VerifiedFrame, VerifyingClient } from './load/verifying-client.ts'
import { forkModule, nextMessage } from './support/child-process.ts'
import { mapValues } from './support/records.ts'
import { startCpuMeter } from './support/resources.ts'
import { median, quantile, round, summarise } from './support/statistics.ts'
import { until } from './support/until.ts'

const VERIFYING_CLIENTS = 4
/** A frame is on time if it is at most this much later than the quickest. A jitter buffer covers 110 ms. */
const ON_TIME_MS = 60
/** One person in so many is muted by their mask, and goes on sending. */
const MUTED_EVERY = 8
/** While people join, senders meet jitter and send earlier. They take this long to give that margin back. */
const SETTLE_MS = 12_000
const OPUS_SECONDS = 10
const { batchMs } = DEFAULT_SETTINGS

interface Options {
  people: number
  seconds: number
  sendAhead: number
}

const isMuted = (person: number): boolean => person % MUTED_EVERY === MUTED_EVERY - 1

export async function run(options: Options): Promise<object> {
  const { people, seconds, sendAhead: sendAheadMs } = options
  if (people <= VERIFYING_CLIENTS || people > MAX_PEOPLE || seconds < 1)
    throw new CommandError(
      `Give from ${VERIFYING_CLIENTS + 1} to ${MAX_PEOPLE} people, and at least one second.`,
    )
  if (sendAheadMs > 1000) throw new CommandError('--send-ahead is at most 1000.')
  const figures = await measureMeeting(options)
  console.error('Measuring the same crowd on Opus')
  return { ...figures, ...(await measureOpusCrowd(people, isMuted, Math.min(seconds, OPUS_SECONDS))) }
}

/** One meeting at the default settings on a real server. Each person has a WebRTC connection of their own. */
async function measureMeeting({ people, seconds, sendAhead: sendAheadMs }: Options): Promise<object> {
  await using stack = new AsyncDisposableStack()
  const server = stack.adopt(await spawnServer(), (started) => started.stop())
  const cryptosystems = await loadCryptosystems()
  const clients = Array.from({ length: VERIFYING_CLIENTS }, (_, person) => new VerifyingClient(person))
  const [first, ...others] = await Promise.all(
    clients.map((client) => client.platform(cryptosystems, sendAheadMs)),
  )
  const leader = Participant.host(first!, server.url, { name: '0' }, createHostRecord(DEFAULT_SETTINGS))
  const host = leader.host!
  host.setWaitingRoom(false)
  const { inviteLink } = host.view
  const guests = others.map((platform, i) =>
    Participant.join(platform, parseInvite(inviteLink), { name: `${i + 1}` }),
  )
  stack.defer(() => [leader, ...guests].forEach((one) => one.leave()))
  await leader.until(({ sound }) => sound === 'on')
  const crowdArgs = [inviteLink, VERIFYING_CLIENTS, people - VERIFYING_CLIENTS, sendAheadMs]
  const crowd = stack.use(forkModule(new URL('load/crowd-process.ts', import.meta.url), ...crowdArgs))
  const takeArrivalMargins = (): Promise<number[]> => {
    crowd.send('report')
    return nextMessage(crowd)
  }

  console.error(`Waiting for ${people} people`)
  await until(() => leader.view.people.length === people, 120_000)
  for (const { name, member } of leader.view.people) if (isMuted(Number(name))) host.mute(member)
  const { frameSamples, overlapSamples } = suiteOf(DEFAULT_SETTINGS)
  const audible = Array.from({ length: people }, (_, person) => person).filter((person) => !isMuted(person))
  clients.forEach((client, person) => {
    const expected = audible.filter((other) => other !== person)
    client.verifier = new MixVerifier(expected, frameSamples + overlapSamples)
  })
  await until(() => clients.every(({ frames }) => frames.some(({ missing }) => missing === 0)), 60_000)
  await sleep(SETTLE_MS)

  console.error(`Measuring for ${seconds} s`)
  await takeArrivalMargins()
  const firstTicks = clients.map(({ frames }) => frames.at(-1)!.tick + 1)
  for (const client of clients) client.reset()
  const readCores = startCoreMeters(server.pid, crowd.pid!)
  await sleep(1000 * seconds + 500)
  const cores = readCores()
  const margins = await takeArrivalMargins()

  const ticks = Math.floor((1000 * seconds) / batchMs)
  const frames = clients.flatMap((client, i) => withLateness(client.frames, firstTicks[i]!, ticks))
  const percentOf = (frameCount: number): number => round((100 * frameCount) / (VERIFYING_CLIENTS * ticks))
  const prompt = frames.filter(({ lateMs }) => lateMs <= ON_TIME_MS)
  const planned = demandOf({ settings: DEFAULT_SETTINGS, roomSlots: 1, people })
  const peoplePerCore = ({ mixing, media, main }: CpuDemand, share: number): number =>
    Math.floor((share * people) / (mixing + media + main))
  const defaultShare = USUAL_LOAD_PERCENT / 100
  return {
    participants: leader.view.people.length,
    muted: people - audible.length,
    peoplePerCore: peoplePerCore(cores, defaultShare),
    peoplePerCoreAtFullLoad: peoplePerCore(cores, 1),
    peoplePerCorePlanned: peoplePerCore(planned, defaultShare),
    sendAheadMs,
    arrivalMarginMs: { p1: quantile(margins, 0.01), median: median(margins) },
    frames: VERIFYING_CLIENTS * ticks,
    onTimePercent: percentOf(prompt.filter(({ missing }) => missing === 0).length),
    voicesOnTimePercent: percentOf(sum(prompt.map(({ missing }) => 1 - missing / (audible.length - 1)))),
    arrivedPercent: percentOf(frames.length),
    wrongFrames: sum(clients.map(({ wrongFrames }) => wrongFrames)),
    lateMs: summarise(frames.map(({ lateMs }) => lateMs)),
    cores: mapValues(cores, round),
    coresPlanned: mapValues(planned, round),
  }
}

/** The returned function gives the CPU cores that each part has used since. */
function startCoreMeters(
  serverPid: number,
  crowdPid: number,
): () => Record<keyof CpuDemand | 'bots', number> {
  const server = startCpuMeter(serverPid)
  const main = startCpuMeter(`${serverPid}/task/${serverPid}`)
  const media = startCpuMeter(workerOf(serverPid))
  const [crowd, own] = [startCpuMeter(crowdPid), startCpuMeter('self')]
  // Every thread of the server but the main one counts as mixing, its garbage collector's too.
  return () => ({ mixing: server() - main(), media: media(), main: main(), bots: crowd() + own() })
}

/** The frames of the measured ticks, each with how much later it came than the quickest of them. */
function withLateness(
  all: VerifiedFrame[],
  firstTick: number,
  ticks: number,
): { lateMs: number; missing: number }[] {
  const frames = all.filter(({ tick }) => tick >= firstTick && tick < firstTick + ticks)
  const quickest = frames.reduce((least, { tick, at }) => Math.min(least, at - tick * batchMs), Infinity)
  return frames.map(({ tick, at, missing }) => ({ lateMs: at - tick * batchMs - quickest, missing }))
}
