import { setTimeout as sleep } from 'node:timers/promises'
import { startBotMeeting, type HeardFrame, openRooms } from '../testbed/bots/bot-meeting.ts'
import { spawnServer, workerOf } from '../testbed/processes/sotto-server.ts'
import { round } from './support/statistics.ts'
import { until } from './support/until.ts'

/** The main room first. */
const ROOMS = [
  ['Ada', 'Ben'],
  ['Cleo', 'Dev', 'Eli'],
  ['Fay', 'Gus', 'Hal'],
]
const NAMES = ROOMS.flat()
/** Both are muted by the host. Hal's client ignores that. */
const MUTED = ['Eli', 'Hal']
/** How long the server stays down in each round. They fall at different points of the clients' retries. */
const OUTAGES_MS = [500, 2000, 3300, 8000]

const roomOf = (name: string): string[] => ROOMS.find((room) => room.includes(name))!
const audibleTo = (name: string): string[] =>
  roomOf(name).filter((other) => other !== name && !MUTED.includes(other))

export async function run(): Promise<object> {
  let server = await spawnServer()
  const latest = new Map<string, HeardFrame>()
  const counts = { framesChecked: 0, wrongRoomFrames: 0, mutedVoiceFrames: 0 }
  let checking = false
  function onHeard(name: string, heard: HeardFrame): void {
    latest.set(name, heard)
    if (!checking) return
    counts.framesChecked++
    counts.wrongRoomFrames += Number(
      heard.voices.some((voice) => voice === name || !roomOf(name).includes(voice)),
    )
    counts.mutedVoiceFrames += Number(heard.voices.some((voice) => MUTED.includes(voice)))
  }
  /** Until everyone hears everyone whom they should. */
  async function secondsUntilSound(since: number): Promise<number> {
    const hearsAll = (name: string, heard = latest.get(name)): boolean =>
      heard !== undefined && heard.at > since && heard.voices.join() === audibleTo(name).join()
    await until(() => NAMES.every((name) => hearsAll(name)))
    return round((performance.now() - since) / 1000)
  }

  const troupe = await startBotMeeting(server.url, { names: NAMES, altered: ['Hal'], onHeard })
  try {
    openRooms(troupe, ROOMS, MUTED)
    await secondsUntilSound(performance.now())
    await sleep(2000)
    checking = true

    const trials = { afterWorkerKill: [] as number[], afterServerReturn: [] as number[] }
    for (const outageMs of OUTAGES_MS) {
      console.error(`Killing the worker, then the server for ${outageMs} ms`)
      process.kill(workerOf(server.pid), 'SIGKILL')
      const killedAt = performance.now()
      // Frames that were already on their way do not count as a recovery.
      await sleep(100)
      latest.clear()
      trials.afterWorkerKill.push(await secondsUntilSound(killedAt))
      await sleep(2000)

      await server.stop('SIGKILL')
      await sleep(outageMs)
      server = await spawnServer(server.port)
      trials.afterServerReturn.push(await secondsUntilSound(performance.now()))
      await sleep(2000)
    }
    return {
      people: NAMES.length,
      breakoutRooms: ROOMS.length - 1,
      soundBackAfterWorkerKillSeconds: Math.max(...trials.afterWorkerKill),
      soundBackAfterServerReturnSeconds: Math.max(...trials.afterServerReturn),
      trials,
      ...counts,
    }
  } finally {
    troupe.leave()
    await server.stop()
  }
}
