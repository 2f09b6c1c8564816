import { fork } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { createHostRecord, Participant } from '@sotto/client'
import { suiteOf } from '@sotto/he-wasm'
import { demandOf } from '@sotto/he-wasm/cost'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { DEFAULT_SETTINGS, parseInvite } from '@sotto/protocol'
import { CommandError } from '../apps/cli/src/terminal.ts'
import { spawnServer, workerOf } from '../testbed/processes/sotto-server.ts'
import { MixVerifier, MOST_PEOPLE } from './load/patterns.ts'
import { type VerifiedFrame, VerifyingClient } from './load/verifying-client.ts'
import { startCpuMeter } from './support/resources.ts'
import { round, summarise } from './support/statistics.ts'
import { until } from './support/until.ts'

const WITNESSES = 4
/** Later than the quickest frame by more than this, a frame is not on time. A jitter buffer covers 110 ms. */
const ON_TIME_MS = 60
/** One in so many of the crowd is muted, and goes on sending. */
const MUTED_EVERY = 8
const SETTLE_MS = 5000
const { batchMs } = DEFAULT_SETTINGS

/** One meeting with mute masks on a real server, with everyone on a WebRTC connection of their own. */
export async function run({ people, seconds }: { people: number; seconds: number }): Promise<object> {
  if (people <= WITNESSES || people > MOST_PEOPLE || seconds < 1)
    throw new CommandError(`Give from ${WITNESSES + 1} to ${MOST_PEOPLE} people, and at least one second.`)
  await using stack = new AsyncDisposableStack()
  const server = stack.adopt(await spawnServer(), (started) => started.stop())
  const cryptosystems = await loadCryptosystems()
  const witnesses = Array.from({ length: WITNESSES }, (_, person) => new VerifyingClient(person))
  const [first, ...others] = await Promise.all(witnesses.map((witness) => witness.platform(cryptosystems)))
  const leader = Participant.host(first!, server.url, { name: '0' }, createHostRecord(DEFAULT_SETTINGS))
  const host = leader.host!
  host.setWaitingRoom(false)
  const { inviteLink } = host.view
  const guests = others.map((platform, i) =>
    Participant.join(platform, parseInvite(inviteLink), { name: `${i + 1}` }),
  )
  stack.defer(() => [leader, ...guests].forEach((one) => one.leave()))
  await leader.until(({ sound }) => sound === 'on')
  const crowd = fork(
    new URL('load/crowd-process.ts', import.meta.url),
    [inviteLink, WITNESSES, people - WITNESSES].map(String),
  )
  stack.defer(() => void crowd.kill())

  console.error(`Waiting for ${people} people`)
  await until(() => leader.view.people.length === people, 120_000)
  const isMuted = (person: number): boolean => person % MUTED_EVERY === MUTED_EVERY - 1
  for (const { name, member } of leader.view.people) if (isMuted(Number(name))) host.mute(member)
  const { frameSamples, overlapSamples } = suiteOf(DEFAULT_SETTINGS)
  const audible = Array.from({ length: people }, (_, person) => person).filter((person) => !isMuted(person))
  witnesses.forEach((witness, person) => {
    witness.checker = new MixVerifier(
      audible.filter((other) => other !== person),
      frameSamples + overlapSamples,
    )
  })
  await until(
    () => witnesses.every(({ frames: sightings }) => sightings.some(({ missing }) => missing === 0)),
    60_000,
  )
  await sleep(SETTLE_MS)

  console.error(`Measuring for ${seconds} s`)
  const firstTicks = witnesses.map(({ frames: sightings }) => sightings.at(-1)!.tick + 1)
  for (const witness of witnesses) witness.reset()
  const tasks = [server.pid, `${server.pid}/task/${server.pid}`, workerOf(server.pid), crowd.pid!, 'self']
  const meters = tasks.map((task) => startCpuMeter(task))
  await sleep(1000 * seconds + 500)
  const [node = 0, main = 0, media = 0, guestCores = 0, own = 0] = meters.map((read) => read())
  const used = { server: node, main, media, crowd: guestCores, witnesses: own }

  const ticks = Math.floor((1000 * seconds) / batchMs)
  const frames = witnesses.flatMap(({ frames: sightings }, i) =>
    withLateness(sightings, firstTicks[i]!, ticks),
  )
  const percentOf = (some: unknown[]): number => round((100 * some.length) / (WITNESSES * ticks))
  const planned = demandOf({ settings: DEFAULT_SETTINGS, roomSlots: 1, people })
  return {
    participants: leader.view.people.length,
    muted: people - audible.length,
    frames: WITNESSES * ticks,
    onTimePercent: percentOf(frames.filter(({ lateMs, missing }) => lateMs <= ON_TIME_MS && missing === 0)),
    arrivedPercent: percentOf(frames),
    wrongFrames: witnesses.reduce((sum, { wrongFrames }) => sum + wrongFrames, 0),
    lateMs: summarise(frames.map(({ lateMs }) => lateMs)),
    cores: {
      mixing: round(used.server - used.main),
      media: round(used.media),
      main: round(used.main),
      bots: round(used.crowd + used.witnesses),
    },
    coresPlanned: { mixing: round(planned.mixing), media: round(planned.media), main: round(planned.main) },
  }
}

function withLateness(
  all: VerifiedFrame[],
  firstTick: number,
  ticks: number,
): { lateMs: number; missing: number }[] {
  const sightings = all.filter(({ tick }) => tick >= firstTick && tick < firstTick + ticks)
  const quickest = sightings.reduce((least, { tick, at }) => Math.min(least, at - tick * batchMs), Infinity)
  return sightings.map(({ tick, at, missing }) => ({ lateMs: at - tick * batchMs - quickest, missing }))
}
