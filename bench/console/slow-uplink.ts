// The host's orders on a home uplink, while breakout rooms are open.
import { setTimeout as sleep } from 'node:timers/promises'
import { Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import type { Invite } from '@sotto/protocol'
import type { Page } from 'puppeteer-core'
import { press } from '../support/browser.ts'
import { round } from '../support/statistics.ts'
import { until } from '../support/until.ts'
import { type HeardTones, timeMutes } from './speakers.ts'

const MOVES = 10
const MOVE_GAP_MS = 5000
const PATIENCE_MS = 75_000

interface Meeting {
  page: Page
  listener: Participant
  heard: HeardTones[]
  invite: Invite
}

const secondsSince = (at: number): number => round((Date.now() - at) / 1000)

export async function measureSlowUplink(meeting: Meeting): Promise<object> {
  const { page, listener, heard } = meeting
  console.error('On a slow uplink: gathering the speakers in one room')
  for (const name of ['Listener', 'Honest', 'Altered'])
    if (roomOf(listener, name) !== 1) await move(page, name, 1)
  await until(
    () => heard.slice(-25).every(({ voices }) => voices.includes('Honest') && voices.includes('Altered')),
    PATIENCE_MS,
  )
  const moves = await timeMoves(meeting)
  await page.$eval('[role=tab][data-key=people]', (people) => (people as HTMLElement).click())
  const slowMuteSeconds = Math.max(...(await timeMutes(page, heard, 'Altered')))
  const slowRemovalSeconds = await timeRemoval(meeting)
  return { ...moves, slowMuteSeconds, slowRemovalSeconds, slowAdmitSeconds: await timeAdmission(meeting) }
}

const roomOf = ({ view }: Participant, who: string): number =>
  view.people.find(({ name }) => name === who)!.room

async function move(page: Page, name: string, room: number): Promise<number> {
  await press(page, `Move ${name}`)
  await page.waitForSelector('[role^=menuitem]')
  const clickedAt = await press(page, `Room ${room}`)
  await page.waitForSelector('[role^=menuitem]', { hidden: true })
  return clickedAt
}

/** Moves people among the other rooms, and counts the listener's frames that lack a voice meanwhile. */
async function timeMoves({ page, listener, heard }: Meeting): Promise<object> {
  console.error(`Making ${MOVES} moves`)
  const first = heard.length
  const movers = listener.view.people.filter(({ name, room }) => name.startsWith('Guest') && room > 1)
  const times: Promise<number>[] = []
  for (const { name, room } of movers.slice(0, MOVES)) {
    const to = room === 2 ? 3 : 2
    const clickedAt = await move(page, name, to)
    times.push(until(() => roomOf(listener, name) === to, PATIENCE_MS).then(() => secondsSince(clickedAt)))
    await sleep(clickedAt + MOVE_GAP_MS - Date.now())
  }
  const slowMoves = await Promise.all(times)
  const frames = heard.at(-1)!.tick - heard[first]!.tick + 1
  const whole = heard.slice(first).filter(({ voices }) => voices.includes('Honest')).length
  return {
    slowMoveSeconds: Math.max(...slowMoves),
    slowMoves,
    slowMoveFrames: frames,
    slowMoveFramesLost: frames - whole,
  }
}

/** Until the listener hears a voice again, under keys that the removed person lacks. */
async function timeRemoval({ page, listener, heard }: Meeting): Promise<number> {
  console.error('Removing someone')
  await press(page, 'Remove Altered')
  const clickedAt = await press(page, 'Remove')
  await listener.until(
    ({ people, changingKeys }) => !changingKeys && people.every(({ name }) => name !== 'Altered'),
  )
  const from = heard.length
  await until(() => heard.slice(from).some(({ voices }) => voices.includes('Honest')))
  return secondsSince(clickedAt)
}

/** Until the newcomer has sound. It follows the removal, whose new masks are still being uploaded. */
async function timeAdmission({ page, invite }: Meeting): Promise<number> {
  console.error('Admitting someone')
  const newcomer = Participant.join(await nodePlatform(), invite, { name: 'Newcomer' })
  try {
    await page.waitForSelector('button.admit')
    // It is disabled while the server is full.
    await page.waitForSelector('button.admit:enabled', { timeout: PATIENCE_MS })
    const clickedAt = Date.now()
    await page.$eval('button.admit', (button) => button.click())
    await until(() => newcomer.view.sound === 'on', PATIENCE_MS)
    return secondsSince(clickedAt)
  } finally {
    newcomer.leave()
  }
}
