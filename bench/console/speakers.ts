import { setTimeout as sleep } from 'node:timers/promises'
import { Participant, type Platform } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import type { Invite } from '@sotto/protocol'
import type { Page } from 'puppeteer-core'
import { ignoringMutes } from '../../testbed/ignore-mutes.ts'
import { amplitudeAt, toneSource } from '../../testbed/tones.ts'
import { press } from '../support/browser.ts'
import { round } from '../support/statistics.ts'
import { until } from '../support/until.ts'

/** For the bots that get muted. Their default of 100 ms would add to the time that a mute takes. */
const SEND_AHEAD_MS = 40
const MUTE_TRIALS = 5
/** Each speaker's tone in Hz. Honest obeys a mute at once. Altered ignores it, so only the mask silences it. */
export const TONES = { Host: 400, Honest: 1000, Altered: 1600 }
type Speaker = keyof typeof TONES

/** One frame at a listener, with the tones that were in it at nearly full level. */
export interface HeardTones {
  tick: number
  at: number
  voices: Speaker[]
}

/** A listener, and the two who get muted. */
export async function joinBots(invite: Invite, heard: HeardTones[]): Promise<Participant[]> {
  const listening = await nodePlatform({
    speaker(tick, samples, { sampleRate }) {
      const voices = (Object.keys(TONES) as Speaker[]).filter(
        (name) => amplitudeAt(TONES[name], samples, sampleRate) > 0.08,
      )
      heard.push({ tick, at: Date.now(), voices })
    },
  })
  const speaking = (name: Speaker): Promise<Platform> =>
    nodePlatform({ microphone: toneSource(TONES[name], 0.1), sendAheadMs: SEND_AHEAD_MS })
  return [
    Participant.join(listening, invite, { name: 'Listener' }),
    Participant.join(await speaking('Honest'), invite, { name: 'Honest' }),
    Participant.join(ignoringMutes(await speaking('Altered')), invite, { name: 'Altered' }),
  ]
}

/** From each click until the listener's first frame without that voice. The trials span the 500 ms heartbeat. */
export async function timeMutes(page: Page, heard: HeardTones[], name: Speaker): Promise<number[]> {
  const seconds = []
  for (let trial = 0; trial < MUTE_TRIALS; trial++) {
    console.error(`Muting ${name}, trial ${trial + 1} of ${MUTE_TRIALS}`)
    await sleep(500 - (Date.now() % 500) + (500 * trial) / MUTE_TRIALS)
    const clickedAt = await press(page, `Mute ${name}`)
    await until(() => heard.slice(-40).every(({ voices }) => !voices.includes(name)))
    const silentFrom = heard[heard.findLastIndex(({ voices }) => voices.includes(name)) + 1]!
    seconds.push(round((silentFrom.at - clickedAt) / 1000))
    await press(page, `Unmute ${name}`)
    await until(() => heard.at(-1)!.voices.includes(name))
  }
  return seconds
}
