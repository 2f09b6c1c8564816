import { fork } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { startBotMeeting } from '../testbed/bots/bot-meeting.ts'
import { GapCounter } from '../testbed/bots/gap-counter.ts'
import { ABUSIVE_CLIENTS } from './flood/abusive-clients.ts'
import { startMonitoredServer } from './support/monitored-server.ts'

const TRIAL_MS = 10_000
/** The meeting's frames leave about as early as a tab's do. */
const TAB_SEND_AHEAD_MS = 40

export async function run(): Promise<object> {
  const trials: Record<string, { framesLost: number }> = {}
  for (const name of Object.keys(ABUSIVE_CLIENTS)) {
    console.error(`Trying ${name}`)
    trials[name] = await runTrial(name)
  }
  return { framesLost: Object.values(trials).reduce((sum, trial) => sum + trial.framesLost, 0), trials }
}

/** On a new server each time, so that each nuisance starts with its whole allowance. */
async function runTrial(name: string): Promise<{ framesLost: number; [figure: string]: unknown }> {
  const server = await startMonitoredServer()
  let gaps = new GapCounter()
  const troupe = await startBotMeeting(server.url, {
    names: ['Speaker', 'Listener'],
    sendAheadMs: TAB_SEND_AHEAD_MS,
    onHeard: (who, { tick, voices }) => who === 'Listener' && gaps.add(tick, voices.includes('Speaker')),
  })
  await sleep(2000)
  gaps = new GapCounter()
  const nuisance = fork(new URL('flood/abusive-clients.ts', import.meta.url), [server.url, name])
  try {
    await once(nuisance, 'message')
    await sleep(TRIAL_MS)
    const { frames, lost: framesLost } = gaps
    const { heldMB, workerResidentMB, stats } = await server.usage()
    return { frames, framesLost, heldMB, workerResidentMB, refusals: stats.limitsPassed }
  } finally {
    nuisance.kill('SIGKILL')
    troupe.leave()
    server.stop()
  }
}
