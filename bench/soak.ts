import { setTimeout as sleep } from 'node:timers/promises'
import type { Participant } from '@sotto/client'
import { type BotMeeting, startBotMeeting } from '../testbed/bots/bot-meeting.ts'
import { GapCounter } from '../testbed/bots/gap-counter.ts'
import { joinLoadGuests } from '../testbed/bots/load-guests.ts'
import { type ServerUsage, startMonitoredServer } from './support/monitored-server.ts'
import { round } from './support/statistics.ts'

const VISIT_EVERY_MS = 1500
const VISITORS_AT_ONCE = 4
/** After so many visits, one of the visitors is moved, one is removed, or a second meeting comes and goes. */
const EVERY = { move: 7, removal: 50, otherMeeting: 20 }
const SAMPLES = 12

/** Samples the server's memory while two people stay in a meeting with open rooms, and others come and go. */
export async function run({ minutes }: { minutes: number }): Promise<object> {
  const server = await startMonitoredServer()
  const gaps = new GapCounter()
  let counting = false
  const bots = await startBotMeeting(server.url, {
    names: ['Host', 'Stayer'],
    onHeard: (name, { tick, voices }) =>
      counting && name === 'Stayer' && gaps.add(tick, voices.includes('Host')),
  })
  const visitors: Participant[] = []
  try {
    bots.host.addRoom()
    bots.host.openRooms()
    await sleep(4000)
    counting = true

    const samples: ServerUsage[] = []
    const start = performance.now()
    let visits = 0
    while (samples.length < SAMPLES) {
      visitors.push(...(await joinLoadGuests(bots.invite, [`Visitor ${++visits}`])))
      await Promise.all([sleep(VISIT_EVERY_MS), applyEvents(bots, visits, server.url)])
      if (visitors.length > VISITORS_AT_ONCE) visitors.shift()!.leave()
      if (performance.now() - start < (60_000 * minutes * (samples.length + 1)) / SAMPLES) continue
      samples.push(await server.usage())
      console.error(`${visits} visits: ${JSON.stringify({ ...samples.at(-1), stats: undefined })}`)
    }
    const series = (key: Exclude<keyof ServerUsage, 'stats'>): object => ({
      samples: samples.map((sample) => sample[key]),
      growthInSecondHalf: round(samples.at(-1)![key] - samples[SAMPLES / 2 - 1]![key]),
    })
    return {
      minutes,
      visits,
      epochs: bots.participants[1]!.view.epoch,
      framesMixed: samples.at(-1)!.stats.framesMixed,
      stayerFrames: gaps.frames,
      stayerFramesLost: gaps.lost,
      heldMB: series('heldMB'),
      residentMB: series('residentMB'),
      workerResidentMB: series('workerResidentMB'),
    }
  } finally {
    for (const visitor of visitors) visitor.leave()
    bots.leave()
    server.stop()
  }
}

async function applyEvents({ host, participants }: BotMeeting, visits: number, url: string): Promise<void> {
  const visitor = participants[0]!.view.people.findLast(({ name }) => name.startsWith('Visitor'))
  if (visitor && visits % EVERY.move === 0) host.move(visitor.member, 1)
  if (visitor && visits % EVERY.removal === 0) {
    host.remove(visitor.member)
    host.setWaitingRoom(false)
  }
  if (visits % EVERY.otherMeeting === 0) {
    const other = await startBotMeeting(url, { names: ['Other'], onHeard() {} })
    other.host.end()
    await other.participants[0]!.until(({ ending }) => ending)
  }
}
