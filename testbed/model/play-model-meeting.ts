// Plays one random meeting. A few people join, and then come bursts of overlapping events, each followed by a
// quiet period.
import { deckOf, Random } from '../random.ts'
import type { Cryptography } from '../simulation/simulation.ts'
import { ModelMismatch } from './audibility-checker.ts'
import { awaitConvergence } from './convergence.ts'
import { FAULTS } from './events/faults.ts'
import type { ModelEvent } from './events/model-event.ts'
import { ADMIT, APPOINT, OPEN_ROOMS, ORDERS } from './events/orders.ts'
import { arrive, PERSONAL_EVENTS } from './events/people.ts'
import { KNOCK_MS, ModelCheckedMeeting } from './model-checked-meeting.ts'
import type { ModelCoverage } from './model-coverage.ts'

const BURSTS = 3
const MOST_IN_A_BURST = 7
const PAUSES_MS = [0, 0, 20, 40, 100, 240, 500, 700, 1200]

const DECK = deckOf([...ORDERS, ...PERSONAL_EVENTS, ...FAULTS])

/**
 * Returns the first difference from the model, with the seed and the log that led to it, or `undefined` if
 * there is none.
 */
export async function playModelMeeting(
  seed: number,
  coverage: ModelCoverage,
  cryptography?: Cryptography,
): Promise<string | undefined> {
  const meeting = new ModelCheckedMeeting(new Random(seed), coverage, cryptography)
  try {
    await startMeeting(meeting, coverage)
    for (let burst = 0; burst < BURSTS; burst++) {
      for (let left = meeting.random.between(2, MOST_IN_A_BURST); left > 0; left--)
        await playAny(meeting, coverage)
      await awaitConvergence(meeting)
    }
    return undefined
  } catch (error) {
    meeting.note(error instanceof ModelMismatch ? error.message : String((error as Error).stack))
    return [
      `The meeting with seed ${seed} differs from the model:`,
      ...meeting.log,
      ...screensIn(meeting),
    ].join('\n')
  } finally {
    meeting.close()
  }
}

function screensIn(meeting: ModelCheckedMeeting): string[] {
  return [...meeting.devices.keys()].map((person) => {
    const { phase, ending, sound, epoch, muted, mutedBy, me } = meeting.viewOf(person)
    const shown = {
      phase,
      ending: ending?.reason,
      sound,
      epoch,
      muted,
      mutedBy,
      hostMuted: me?.hostMuted,
      room: me?.room,
      nextRoom: me?.nextRoom,
    }
    return `${person.name}'s screen: ${JSON.stringify(shown)}`
  })
}

async function startMeeting(meeting: ModelCheckedMeeting, coverage: ModelCoverage): Promise<void> {
  const { model, random } = meeting
  meeting.note(`mute masks are ${meeting.settings.muteMasks ? 'on' : 'off'}`)
  await arrive(meeting, model.host)
  meeting.copyInvite()
  for (const guest of model.people.slice(1, random.between(3, 5))) {
    await arrive(meeting, guest)
    await play(meeting, coverage, ADMIT)
  }
  for (const share of [0.8, 0.3]) if (random.chance(share)) await play(meeting, coverage, APPOINT)
  if (random.chance(0.4)) await play(meeting, coverage, OPEN_ROOMS)
  await awaitConvergence(meeting)
}

async function playAny(meeting: ModelCheckedMeeting, coverage: ModelCoverage): Promise<void> {
  // The model admits people as soon as somebody leads, so the next event waits until the simulation has
  // caught up.
  while (meeting.now < meeting.ledSince + KNOCK_MS)
    await meeting.run(meeting.ledSince + KNOCK_MS - meeting.now)
  while (!(await play(meeting, coverage, meeting.random.pick(DECK))));
  await meeting.run(meeting.random.pick(PAUSES_MS))
}

/** Logs and runs an event. Returns false if it cannot happen now. */
async function play(
  meeting: ModelCheckedMeeting,
  coverage: ModelCoverage,
  event: ModelEvent,
): Promise<boolean> {
  const subject = meeting.random.pick(event.subjects(meeting))
  if (!subject) return false
  const index = meeting.log.length
  meeting.note(`${event.name}: ${subject.name}`)
  coverage.events[event.name] = (coverage.events[event.name] ?? 0) + 1
  const details = await event.happen(meeting, subject)
  if (details) meeting.log[index] += ` (${details})`
  return true
}
