// One random meeting: a few people gather, and then come bursts of overlapping events, each followed by a lull.
import type { Cryptography } from '../simulation/simulation.ts'
import { ModelMismatch } from './audibility-checker.ts'
import { arrive, PERSONAL_EVENTS } from './events/people.ts'
import { Random } from '../random.ts'
import type { ModelEvent } from './events/model-event.ts'
import { FAULTS } from './events/faults.ts'
import { ADMIT, APPOINT, OPEN_ROOMS, ORDERS } from './events/orders.ts'
import { awaitConvergence } from './convergence.ts'
import type { ModelCoverage } from './model-coverage.ts'
import { KNOCK_MS, ModelCheckedMeeting } from './model-checked-meeting.ts'

const BURSTS = 3
const MOST_IN_A_BURST = 7
const PAUSES_MS = [0, 0, 20, 40, 100, 240, 500, 700, 1200]

const DECK = [...ORDERS, ...PERSONAL_EVENTS, ...FAULTS].flatMap((event) =>
  Array<ModelEvent>(event.weight).fill(event),
)

/** Gives the first difference from the model, with the seed and all that led to it, or nothing if there is none. */
export async function playModelMeeting(
  seed: number,
  tally: ModelCoverage,
  cryptography?: Cryptography,
): Promise<string | undefined> {
  const world = new ModelCheckedMeeting(new Random(seed), tally, cryptography)
  try {
    await gather(world, tally)
    for (let burst = 0; burst < BURSTS; burst++) {
      for (let left = world.random.between(2, MOST_IN_A_BURST); left > 0; left--) await playAny(world, tally)
      await awaitConvergence(world)
    }
    return undefined
  } catch (error) {
    world.note(error instanceof ModelMismatch ? error.message : String((error as Error).stack))
    return [`The meeting with seed ${seed} differs from the model:`, ...world.log, ...screensIn(world)].join(
      '\n',
    )
  } finally {
    world.close()
  }
}

function screensIn(world: ModelCheckedMeeting): string[] {
  return [...world.devices.keys()].map((person) => {
    const { phase, ending, sound, epoch, muted, mutedBy, me } = world.viewOf(person)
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

async function gather(world: ModelCheckedMeeting, tally: ModelCoverage): Promise<void> {
  const { model, random } = world
  world.note(`mute masks are ${world.settings.muteMasks ? 'on' : 'off'}`)
  await arrive(world, model.host)
  world.copyInvite()
  for (const guest of model.people.slice(1, random.between(3, 5))) {
    await arrive(world, guest)
    await play(world, tally, ADMIT)
  }
  for (const share of [0.8, 0.3]) if (random.chance(share)) await play(world, tally, APPOINT)
  if (random.chance(0.4)) await play(world, tally, OPEN_ROOMS)
  await awaitConvergence(world)
}

async function playAny(world: ModelCheckedMeeting, tally: ModelCoverage): Promise<void> {
  // The model lets people in the moment that somebody leads. Nothing happens until that has come true.
  while (world.now < world.ledSince + KNOCK_MS) await world.run(world.ledSince + KNOCK_MS - world.now)
  while (!(await play(world, tally, world.random.pick(DECK))));
  await world.run(world.random.pick(PAUSES_MS))
}

/** False if the event cannot happen now. */
async function play(world: ModelCheckedMeeting, tally: ModelCoverage, event: ModelEvent): Promise<boolean> {
  const subject = world.random.pick(event.subjects(world))
  if (!subject) return false
  const line = world.log.length
  world.note(`${event.name}: ${subject.name}`)
  tally.events[event.name] = (tally.events[event.name] ?? 0) + 1
  const details = await event.happen(world, subject)
  if (details) world.log[line] += ` (${details})`
  return true
}
