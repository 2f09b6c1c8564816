// One random meeting: people join, the server cheats while they act, and at last it turns honest.
import { HEARTBEAT_MS } from '@sotto/protocol'
import { together } from '../patch.ts'
import { deckOf, Random } from '../random.ts'
import { PAUSES_MS } from '../simulation/random-meeting.ts'
import type { SimulatedTab } from '../simulation/simulated-tab.ts'
import { alterClients } from './altered-clients.ts'
import { CheatedMeeting, InvariantViolation } from './cheated-meeting.ts'
import type { CheatingCoverage } from './cheating-coverage.ts'
import type { Invariant } from './checks/invariant-check.ts'
import type { CheatingEvent } from './events/cheating-event.ts'
import { LIES } from './events/lies.ts'
import { ADMIT, APPOINT, END, OPEN_ROOMS, ORDERS } from './events/orders.ts'
import { DISMISS, joined, LONG_SLEEP_MS, OWN_UNMUTE, PEOPLE, RETURN } from './events/people.ts'
import { healSplit, LONG_ABSENCE, raiseFirstEpoch, STRATEGIES } from './events/strategies.ts'
import { replaceHpke } from './fake-hpke.ts'

/** For this long, a new leader adopts later state that members show it. Some cheating starts after it. */
const NEW_LEADER_MS = 30_000
const CHEATING_MS = 20_000
/** Longer than any screen may take to show that an order has failed. */
const HONEST_END_MS = 5000

const SHARES_OF_EVENTS = [0.3, 0.5, 1]
const MOST_DRAWS = 5

const EVENTS = [...PEOPLE, ...ORDERS, ...LIES, ...STRATEGIES]
/** The first event is a strategy, because strategies work best on a meeting that is still intact. */
const OPENINGS = deckOf(STRATEGIES)
/** Events that repair a meeting. Without extra ones, most meetings would soon be empty. */
const RECOVERY = [RETURN, RETURN, ADMIT, OWN_UNMUTE, DISMISS]

export interface Finding {
  invariant: Invariant
  /** The seed, and the log of all that led to the violation. */
  report: string
}

/** Returns the first violation, if any. Only one meeting can run at a time, since the client is patched. */
export async function playCheatedMeeting(
  seed: number,
  coverage: CheatingCoverage,
): Promise<Finding | undefined> {
  const meeting = new CheatedMeeting(new Random(seed), coverage)
  const undo = together(replaceHpke(), meeting.truth.install(), alterClients(meeting.random))
  try {
    await startMeeting(meeting)
    await cheat(meeting)
    await finishHonestly(meeting)
    return undefined
  } catch (error) {
    if (!(error instanceof InvariantViolation)) meeting.note(String((error as Error).stack))
    const invariant = error instanceof InvariantViolation ? error.invariant : 'no crash'
    const heading = `The meeting with seed ${seed} breaks the invariant "${invariant}":`
    return { invariant, report: [heading, ...meeting.log, ...meeting.tabs.map(describe)].join('\n') }
  } finally {
    await meeting.close()
    undo()
  }
}

async function startMeeting(meeting: CheatedMeeting): Promise<void> {
  const { random, people } = meeting
  if (random.oneIn(3)) raiseFirstEpoch(meeting)
  if (random.chance(0.6)) {
    const person = random.pick(people.slice(1))
    person.altered = true
    meeting.note(`${person.name}'s client is altered`)
  }
  const host = meeting.open(meeting.host)
  await meeting.until(() => host.screen.phase === 'joined', 2000)
  const guests = people.slice(1, random.pick([4, 5, 5, 5])).map((person) => meeting.open(person))
  await meeting.until(() => host.screen.host?.waiting.length === guests.length, 1000)
  while (await ADMIT.giveAt(meeting, host));
  for (const share of [0.9, 0.25]) if (random.chance(share)) await APPOINT.giveAt(meeting, host)
  if (random.chance(0.3)) await OPEN_ROOMS.giveAt(meeting, host)
  const gathered = await meeting.until(() => meeting.tabs.every(({ screen }) => screen.sound === 'on'), 5000)
  if (!gathered || meeting.tabs.length <= guests.length)
    throw new Error('People did not get in, though the server was honest.')
  await meeting.until(() => !host.screen.changingKeys && host.screen.host?.rooms.state !== 'opening', 3000)
  await meeting.run(HEARTBEAT_MS)
  meeting.server.noteCommonKinds(meeting.now - HEARTBEAT_MS)
  if (random.oneIn(10)) await meeting.run(NEW_LEADER_MS)
  for (const tab of meeting.tabs) tab.person.stored.push(tab.stored)
}

/** Each meeting has only some of the events, since all together would leave no strategy time to work. */
async function cheat(meeting: CheatedMeeting): Promise<void> {
  const { random } = meeting
  const share = random.pick(SHARES_OF_EVENTS)
  const deck = deckOf(EVENTS.filter(() => random.chance(share)))
  const long = random.oneIn(6) && (await LONG_ABSENCE.play(meeting))
  const end = meeting.now + (long ? LONG_SLEEP_MS : CHEATING_MS)
  await playAny(meeting, OPENINGS)
  while (meeting.now < end) {
    await playAny(meeting, random.oneIn(3) ? RECOVERY : deck)
    await meeting.run(random.pick(PAUSES_MS))
  }
  if (random.oneIn(4)) await END.play(meeting)
}

async function playAny(meeting: CheatedMeeting, deck: readonly CheatingEvent[]): Promise<void> {
  for (let draws = 0; draws < MOST_DRAWS && deck.length > 0; draws++)
    if (await meeting.random.pick(deck).play(meeting)) return
}

async function finishHonestly(meeting: CheatedMeeting): Promise<void> {
  await meeting.run(meeting.random.pick(PAUSES_MS))
  meeting.note('(the server turns honest)')
  meeting.server.stopLying()
  healSplit(meeting)
  await meeting.run(HONEST_END_MS)
  const withSound = joined(meeting).filter(({ screen }) => screen.sound === 'on')
  if (withSound.length > 1) meeting.coverage.count('progress', 'meetings that ended with sound')
}

function describe({ name, screen, leads, asleep }: SimulatedTab): string {
  const { phase, sound, epoch, changingKeys, hostAway, muted, people } = screen
  const names = people.map((entry) => (entry.leader ? `${entry.name} (leads)` : entry.name)).join()
  return `${name}: ${JSON.stringify({ leads, asleep, phase, sound, epoch, changingKeys, hostAway, muted, names })}`
}
