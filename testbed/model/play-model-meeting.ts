// One random meeting: a few people join, and then come bursts of overlapping events and quiet periods.
import { deckOf, Random } from '../random.ts'
import { PAUSES_MS } from '../simulation/random-meeting.ts'
import type { Cryptography } from '../simulation/simulation.ts'
import { ModelMismatch } from './audibility-checker.ts'
import { awaitConvergence } from './convergence.ts'
import { FAULTS } from './events/faults.ts'
import { ADMIT, APPOINT, OPEN_ROOMS, ORDERS } from './events/orders.ts'
import { arrive, PERSONAL_EVENTS } from './events/people.ts'
import { KNOCK_MS, ModelCheckedMeeting } from './model-checked-meeting.ts'
import type { ModelCoverage } from './model-coverage.ts'

const BURSTS = 3
const MOST_IN_A_BURST = 7

const DECK = deckOf([...ORDERS, ...PERSONAL_EVENTS, ...FAULTS])

/** Returns the first difference from the model, if any, with the seed and the log that led to it. */
export async function playModelMeeting(
  seed: number,
  coverage: ModelCoverage,
  cryptography?: Cryptography,
): Promise<string | undefined> {
  const meeting = new ModelCheckedMeeting(new Random(seed), coverage, cryptography)
  try {
    await startMeeting(meeting)
    for (let burst = 0; burst < BURSTS; burst++) {
      for (let left = meeting.random.between(2, MOST_IN_A_BURST); left > 0; left--) await playAny(meeting)
      await awaitConvergence(meeting)
    }
    return undefined
  } catch (error) {
    meeting.note(error instanceof ModelMismatch ? error.message : String((error as Error).stack))
    const heading = `The meeting with seed ${seed} differs from the model:`
    return [heading, ...meeting.log, ...screensIn(meeting)].join('\n')
  } finally {
    meeting.close()
  }
}

function screensIn(meeting: ModelCheckedMeeting): string[] {
  return [...meeting.devices.keys()].map((person) => {
    const { phase, ending, sound, epoch, muted, mutedBy, me } = meeting.viewOf(person)
    const { hostMuted, room, nextRoom } = me ?? {}
    const shown = { phase, ending: ending?.reason, sound, epoch, muted, mutedBy, hostMuted, room, nextRoom }
    return `${person.name}'s screen: ${JSON.stringify(shown)}`
  })
}

async function startMeeting(meeting: ModelCheckedMeeting): Promise<void> {
  const { model, random } = meeting
  meeting.note(`mute masks are ${meeting.settings.muteMasks ? 'on' : 'off'}`)
  await arrive(meeting, model.host)
  meeting.copyInvite()
  for (const guest of model.people.slice(1, random.between(3, 5))) {
    await arrive(meeting, guest)
    await ADMIT.play(meeting)
  }
  for (const share of [0.8, 0.3]) if (random.chance(share)) await APPOINT.play(meeting)
  if (random.chance(0.4)) await OPEN_ROOMS.play(meeting)
  await awaitConvergence(meeting)
}

async function playAny(meeting: ModelCheckedMeeting): Promise<void> {
  // The model admits people as soon as somebody leads, so this waits until the simulation has too.
  while (meeting.now < meeting.ledSince + KNOCK_MS)
    await meeting.run(meeting.ledSince + KNOCK_MS - meeting.now)
  while (!(await meeting.random.pick(DECK).play(meeting)));
  await meeting.run(meeting.random.pick(PAUSES_MS))
}
