import { setTimeout as sleep } from 'node:timers/promises'
import type { HeardFrame } from '../testbed/bots/bot-meeting.ts'
import { spawnServer, workerOf } from '../testbed/processes/sotto-server.ts'
import { MUTED, RoomScenario } from './support/room-scenario.ts'

const SCENARIO = new RoomScenario([
  ['Ada', 'Ben'],
  ['Cleo', 'Dev', 'Eli'],
  ['Fay', 'Gus', 'Hal'],
])
/** How long the server stays down in each round. They end at different points of the clients' backoff. */
const OUTAGES_MS = [500, 2000, 3300, 8000]

/** Kills mediasoup's worker and then the server, and times how soon everyone hears their room again. */
export async function run(): Promise<object> {
  await using stack = new AsyncDisposableStack()
  let server = await spawnServer()
  stack.defer(() => server.stop())
  const counts = { framesChecked: 0, wrongRoomFrames: 0, mutedVoiceFrames: 0 }
  let checking = false
  function onHeard(name: string, { voices }: HeardFrame): void {
    if (!checking) return
    counts.framesChecked++
    counts.wrongRoomFrames += Number(voices.some((voice) => !SCENARIO.roommatesOf(name).includes(voice)))
    counts.mutedVoiceFrames += Number(voices.some((voice) => MUTED.includes(voice)))
  }

  stack.adopt(await SCENARIO.start(() => server.url, onHeard), (bots) => bots.leave())
  await SCENARIO.secondsUntilSound()
  await sleep(2000)
  checking = true

  const trials = { afterWorkerKill: [] as number[], afterServerReturn: [] as number[] }
  for (const outageMs of OUTAGES_MS) {
    console.error(`Killing the worker, then the server for ${outageMs} ms`)
    process.kill(workerOf(server.pid), 'SIGKILL')
    trials.afterWorkerKill.push(await SCENARIO.secondsUntilSound(100))
    await sleep(2000)

    await server.stop('SIGKILL')
    await sleep(outageMs)
    server = await spawnServer(server.port)
    trials.afterServerReturn.push(await SCENARIO.secondsUntilSound())
    await sleep(2000)
  }
  return {
    people: SCENARIO.names.length,
    breakoutRooms: SCENARIO.rooms.length - 1,
    soundBackAfterWorkerKillSeconds: Math.max(...trials.afterWorkerKill),
    soundBackAfterServerReturnSeconds: Math.max(...trials.afterServerReturn),
    trials,
    ...counts,
  }
}
