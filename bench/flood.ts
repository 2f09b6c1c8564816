import { setTimeout as sleep } from 'node:timers/promises'
import { sum } from 'simple-statistics'
import { startBotMeeting } from '../testbed/bots/bot-meeting.ts'
import { GapCounter } from '../testbed/bots/gap-counter.ts'
import { ABUSIVE_CLIENTS } from './flood/abusive-clients.ts'
import { forkModule, nextMessage } from './support/child-process.ts'
import { startMonitoredServer } from './support/monitored-server.ts'

const TRIAL_MS = 10_000
/** A stall of the server that is shorter than this costs the bots no frame. */
const SEND_AHEAD_MS = 40

/** Counts the frames that a meeting loses while an abusive client attacks its server. */
export async function run(): Promise<object> {
  const trials: Record<string, { framesLost: number }> = {}
  for (const name of Object.keys(ABUSIVE_CLIENTS)) {
    console.error(`Trying ${name}`)
    trials[name] = await runTrial(name)
  }
  return { framesLost: sum(Object.values(trials).map((trial) => trial.framesLost)), trials }
}

/** Each trial has a new server, so that no rate limit is already used up. */
async function runTrial(name: string): Promise<{ framesLost: number; [figure: string]: unknown }> {
  const server = await startMonitoredServer()
  let gaps = new GapCounter()
  const bots = await startBotMeeting(server.url, {
    names: ['Speaker', 'Listener'],
    sendAheadMs: SEND_AHEAD_MS,
    onHeard: (who, { tick, voices }) => who === 'Listener' && gaps.add(tick, voices.includes('Speaker')),
  })
  await sleep(2000)
  gaps = new GapCounter()
  const abuser = forkModule(new URL('flood/abusive-clients.ts', import.meta.url), server.url, name)
  try {
    await nextMessage(abuser)
    await sleep(TRIAL_MS)
    const { frames, lost: framesLost } = gaps
    const { heldMB, workerResidentMB, stats } = await server.usage()
    return { frames, framesLost, heldMB, workerResidentMB, refusals: stats.limitsPassed }
  } finally {
    abuser.kill('SIGKILL')
    bots.leave()
    server.stop()
  }
}
