import { type ChildProcess, fork } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { Participant, type Platform } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { formatInvite, type Invite, parseInvite } from '@sotto/protocol'
import type { Page } from 'puppeteer-core'
import { ignoringMutes } from '../testbed/ignore-mutes.ts'
import { openShapingProxy } from '../testbed/network/shaping-proxy.ts'
import { spawnServer } from '../testbed/processes/sotto-server.ts'
import { amplitudeAt, toneSource } from '../testbed/tones.ts'
import { inviteLinkIn, launchBrowser, openHostTab, press } from './support/browser.ts'
import { round } from './support/statistics.ts'
import { until } from './support/until.ts'

const PEOPLE = 30
const UPLINK_MBITS = 20
const ONE_WAY_MS = 10
/** The bots that get muted send about as early as a tab does. */
const TAB_SEND_AHEAD_MS = 40
const ROOMS = 4
const MUTE_TRIALS = 5
/** Honest follows a mute at once. Altered ignores it, so that only the masks stop them. */
const TONES = { Host: 400, Honest: 1000, Altered: 1600 }
type Speaker = keyof typeof TONES

/** One frame at a listener, with the tones that were in it at nearly full level. */
interface Heard {
  tick: number
  at: number
  voices: Speaker[]
}

export async function run(): Promise<object> {
  const server = await spawnServer()
  const line = await openShapingProxy(server.port, { upMbits: UPLINK_MBITS, oneWayMs: ONE_WAY_MS })
  const browser = await launchBrowser()
  const guests: Participant[] = []
  let crowd: ChildProcess | undefined
  try {
    const page = await openHostTab(browser, line, TONES.Host)
    const heard: Heard[] = []
    const invite = { ...parseInvite(await inviteLinkIn(page)), appUrl: server.url }
    guests.push(...(await gather(invite, heard)))
    crowd = fork(new URL('console/crowd-process.ts', import.meta.url), [
      formatInvite(invite),
      String(PEOPLE - 4),
    ])
    const listener = guests[0]!
    await listener.until(({ people }) => people.length === PEOPLE)
    await until(() => heard.at(-1)?.voices.length === 3)
    console.error(`${PEOPLE} people are in. Letting them settle.`)
    await sleep(8000)

    const first = heard.length
    const muteHeard = await timeMutes(page, heard, 'Honest')
    const muteEnforced = await timeMutes(page, heard, 'Altered')
    const { openSeconds, together } = await timeOpening(page, listener, heard)
    const { maskBytes, roomSlots, seats } = (await listener.serverRecord())!
    const sending = seats.filter(({ seat, frames }) => seat <= PEOPLE && frames > 0).length
    if (sending !== PEOPLE) throw new Error(`Only ${sending} of ${PEOPLE} people stayed and sent sound.`)
    const moved = await timeMove(page, listener)

    const ticks = heard[together]!.tick - heard[first]!.tick + 1
    const withHost = heard.slice(first, together + 1).filter(({ voices }) => voices.includes('Host')).length
    return {
      people: PEOPLE,
      uplinkMbits: UPLINK_MBITS,
      roundTripMs: 2 * ONE_WAY_MS,
      muteHeardSeconds: Math.max(...muteHeard),
      muteEnforcedSeconds: Math.max(...muteEnforced),
      trials: { muteHeard, muteEnforced },
      rooms: ROOMS,
      roomSlots,
      roomsOpenSeconds: openSeconds,
      moveSeconds: moved.seconds,
      hostFrames: ticks,
      hostFramesLost: ticks - withHost,
      maskMBPerPerson: round(maskBytes / PEOPLE / 1e6),
      maskMBPerPersonWhileMoving: round(moved.peakMaskBytes / PEOPLE / 1e6),
    }
  } finally {
    crowd?.kill()
    for (const guest of guests) guest.leave()
    await browser.close()
    await Promise.all([line.close(), server.stop()])
  }
}

/** A listener, and the two who get muted. */
async function gather(invite: Invite, heard: Heard[]): Promise<Participant[]> {
  const ears = await nodePlatform({
    speaker(tick, samples, { sampleRate }) {
      const voices = (Object.keys(TONES) as Speaker[]).filter(
        (name) => amplitudeAt(TONES[name], samples, sampleRate) > 0.08,
      )
      heard.push({ tick, at: Date.now(), voices })
    },
  })
  const mouth = (name: Speaker): Promise<Platform> =>
    nodePlatform({ microphone: toneSource(TONES[name], 0.1), sendAheadMs: TAB_SEND_AHEAD_MS })
  return [
    Participant.join(ears, invite, { name: 'Listener' }),
    Participant.join(await mouth('Honest'), invite, { name: 'Honest' }),
    Participant.join(ignoringMutes(await mouth('Altered')), invite, { name: 'Altered' }),
  ]
}

/** From the click until the last frame with that voice has been heard. The trials fall at all points of the beat. */
async function timeMutes(page: Page, heard: Heard[], name: Speaker): Promise<number[]> {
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

/** Opens a plan with no time to prepare it. The host's voice is held just before, so the listener's screen says when it opened. */
async function timeOpening(
  page: Page,
  listener: Participant,
  heard: Heard[],
): Promise<{ openSeconds: number; together: number }> {
  console.error(`Opening ${ROOMS} rooms`)
  await press(page, 'Rooms')
  for (let room = 0; room < ROOMS; room++) await press(page, 'Add a room')
  const clickedAt = await press(page, 'Fill at random')
  await press(page, 'Open the rooms')
  await listener.until(({ me }) => me?.room)
  const openSeconds = round((Date.now() - clickedAt) / 1000)
  await sleep(500)
  const together = heard.findLastIndex(({ voices }) => voices.includes('Host'))
  return { openSeconds, together }
}

async function timeMove(
  page: Page,
  listener: Participant,
): Promise<{ seconds: number; peakMaskBytes: number }> {
  const clickedAt = await press(page, 'Visit Room 1')
  await listener.until(({ people }) => people.find(({ host }) => host)?.room === 1)
  return {
    seconds: round((Date.now() - clickedAt) / 1000),
    peakMaskBytes: (await listener.serverRecord())!.peakMaskBytes,
  }
}
