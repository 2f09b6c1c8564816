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
import { forkModule } from './support/child-process.ts'
import { round } from './support/statistics.ts'
import { until } from './support/until.ts'

const PEOPLE = 30
const UPLINK_MBITS = 20
const ONE_WAY_MS = 10
/** For the bots that get muted. Their default of 100 ms would add to the time that a mute takes. */
const SEND_AHEAD_MS = 40
const ROOMS = 4
const MUTE_TRIALS = 5
/** Each speaker's tone in Hz. Honest obeys a mute at once. Altered ignores it, so only the mask silences it. */
const TONES = { Host: 400, Honest: 1000, Altered: 1600 }
type Speaker = keyof typeof TONES

/** One frame at a listener, with the tones that were in it at nearly full level. */
interface HeardTones {
  tick: number
  at: number
  voices: Speaker[]
}

/** Times a host's mutes and room changes, from a click in a real tab until they take effect at a listener. */
export async function run(): Promise<object> {
  await using stack = new AsyncDisposableStack()
  const server = stack.adopt(await spawnServer(), (started) => started.stop())
  const conditions = { upMbits: UPLINK_MBITS, oneWayMs: ONE_WAY_MS }
  const proxy = stack.adopt(await openShapingProxy(server.port, conditions), (opened) => opened.close())
  const browser = stack.use(await launchBrowser())
  const page = await openHostTab(browser, proxy, TONES.Host)
  const heard: HeardTones[] = []
  const invite = { ...parseInvite(await inviteLinkIn(page)), appUrl: server.url }
  const guests = await joinBots(invite, heard)
  stack.defer(() => guests.forEach((guest) => guest.leave()))
  const crowd = new URL('console/crowd-process.ts', import.meta.url)
  stack.use(forkModule(crowd, formatInvite(invite), PEOPLE - 4))
  const listener = guests[0]!
  await listener.until(({ people }) => people.length === PEOPLE)
  await until(() => heard.at(-1)?.voices.length === 3)
  console.error(`${PEOPLE} people are in. Letting them settle.`)
  await sleep(8000)

  const first = heard.length
  const muteHeard = await timeMutes(page, heard, 'Honest')
  const muteEnforced = await timeMutes(page, heard, 'Altered')
  const { openSeconds, lastWithHost } = await timeOpening(page, listener, heard)
  const { maskBytes, roomSlots, seats } = (await listener.serverRecord())!
  const sending = seats.filter(({ seat, frames }) => seat <= PEOPLE && frames > 0).length
  if (sending !== PEOPLE) throw new Error(`Only ${sending} of ${PEOPLE} people stayed and sent sound.`)
  const moved = await timeMove(page, listener)

  const ticks = heard[lastWithHost]!.tick - heard[first]!.tick + 1
  const withHost = heard.slice(first, lastWithHost + 1).filter(({ voices }) => voices.includes('Host')).length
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
}

/** A listener, and the two who get muted. */
async function joinBots(invite: Invite, heard: HeardTones[]): Promise<Participant[]> {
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
async function timeMutes(page: Page, heard: HeardTones[], name: Speaker): Promise<number[]> {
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

/**
 * Opens rooms at once after planning them, so no mask is uploaded beforehand. The host's microphone is held
 * silent just before a move, so the opening is timed by the listener's view instead of by the sound.
 */
async function timeOpening(
  page: Page,
  listener: Participant,
  heard: HeardTones[],
): Promise<{ openSeconds: number; lastWithHost: number }> {
  console.error(`Opening ${ROOMS} rooms`)
  await press(page, 'Rooms')
  for (let room = 0; room < ROOMS; room++) await press(page, 'Add a room')
  const clickedAt = await press(page, 'Fill at random')
  await press(page, 'Open the rooms')
  await listener.until(({ me }) => me?.room)
  const openSeconds = round((Date.now() - clickedAt) / 1000)
  await sleep(500)
  const lastWithHost = heard.findLastIndex(({ voices }) => voices.includes('Host'))
  return { openSeconds, lastWithHost }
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
