import { setTimeout as sleep } from 'node:timers/promises'
import type { Participant } from '@sotto/client'
import { formatInvite, parseInvite } from '@sotto/protocol'
import type { Page } from 'puppeteer-core'
import { openShapingProxy } from '../testbed/network/shaping-proxy.ts'
import { spawnServer } from '../testbed/processes/sotto-server.ts'
import { measureSlowUplink } from './console/slow-uplink.ts'
import { type HeardTones, joinBots, timeMutes, TONES } from './console/speakers.ts'
import { inviteLinkIn, launchBrowser, openHostTab, press } from './support/browser.ts'
import { forkModule } from './support/child-process.ts'
import { round } from './support/statistics.ts'
import { until } from './support/until.ts'

const PEOPLE = 30
const UPLINK_MBITS = 20
const SLOW_UPLINK_MBITS = 2
/** A quiet time before the move, in which the host's tab uploads spare masks. */
const SPARE_MS = 4000
const ONE_WAY_MS = 10
const ROOMS = 4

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
  await until(() => listener.view.people.length === PEOPLE)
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
  await sleep(SPARE_MS)
  const moved = await timeMove(page, listener)
  proxy.set({ ...conditions, upMbits: SLOW_UPLINK_MBITS })
  const slow = await measureSlowUplink({ page, listener, heard, invite })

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
    slowUplinkMbits: SLOW_UPLINK_MBITS,
    ...slow,
  }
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
