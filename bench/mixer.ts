import { type Baselines, compareWithBaselines } from './mixer/baselines.ts'
import { timeTicks } from './mixer/mixer-harness.ts'
import { peopleAtLimit } from './mixer/processor-limit.ts'
import { CIRCUITS, type Growth, growth, kernelHarness, perCore, SIZES, tickTimes } from './mixer/sizes.ts'
import { onThreads } from './mixer/threads.ts'
import { barChart, lineChart } from './support/charts.ts'
import { heldMegabytes } from './support/resources.ts'
import { round, summarise } from './support/statistics.ts'

const PEOPLE = 100
const WARM_UP_TICKS = 200
const TICKS = 10_000
const BRIEF_TICKS = 100

const GROWING = { noMasks: 'No masks', mute: 'Mute', fourRooms: 'Mute and 4 rooms' }

interface Figures extends Baselines {
  growth: { people: number[] } & Record<keyof typeof GROWING, Growth>
}

/** Times the server's mixing alone, with no transport. For the whole server, see load.ts. */
export async function run(): Promise<Figures> {
  const { noMasks, mute, fourRooms, sixteenRooms } = CIRCUITS
  const long = await longMeeting()
  const baselines = await compareWithBaselines()
  console.error('Finding what fits one core')
  const fitting = {
    perCoreNoMasks: await perCore(noMasks),
    perCoreMute: await perCore(mute),
    perCoreFourRooms: await perCore(fourRooms),
    perCoreSixteenRooms: await perCore(sixteenRooms),
    perCoreAtLimit: {
      noMasks: await peopleAtLimit(noMasks),
      mute: await peopleAtLimit(mute),
      fourRooms: await peopleAtLimit(fourRooms),
      sixteenRooms: await peopleAtLimit(sixteenRooms),
    },
    onThreads: await onThreads(),
  }
  console.error(`Growing to ${SIZES.at(-1)} people`)
  const growing = {
    people: SIZES,
    noMasks: await growth(noMasks),
    mute: await growth(mute),
    fourRooms: await growth(fourRooms),
  }
  return { ...baselines, ...fitting, growth: growing, ...long }
}

/** A long run at the default settings, which include mute masks, to show that time and memory stay level. */
async function longMeeting(): Promise<object> {
  const harness = kernelHarness(CIRCUITS.mute, PEOPLE)
  await timeTicks(harness, WARM_UP_TICKS)
  const times = new Float64Array(TICKS)
  const memoryMB = [heldMegabytes()]
  for (let done = 0; done < TICKS; done += TICKS / 10) {
    times.set(await timeTicks(harness, TICKS / 10), done)
    memoryMB.push(heldMegabytes())
    console.error(`${done + TICKS / 10} of ${TICKS} ticks`)
  }
  harness.close()
  return {
    people: PEOPLE,
    ticks: TICKS,
    tickMs: summarise([...times]),
    withoutMasksTickMs: summarise(await tickTimes(CIRCUITS.noMasks, PEOPLE, BRIEF_TICKS)),
    withFourRoomsTickMs: summarise(await tickTimes(CIRCUITS.fourRooms, PEOPLE, BRIEF_TICKS)),
    memoryMB,
    memoryGrowthMB: round(memoryMB.at(-1)! - memoryMB[0]!),
  }
}

export function plots(figures: Figures): Record<string, string> {
  const { kernel, reference, classicBrp } = figures.microsForEachParticipant
  const against = (measure: keyof Growth, title: string, unit: string): string =>
    lineChart({
      title,
      x: { label: 'People', type: 'log', ticks: SIZES },
      unit,
      series: Object.entries(GROWING).map(([circuit, name]) => ({
        name,
        points: figures.growth[circuit as keyof typeof GROWING][measure].map((value, i) => [
          SIZES[i]!,
          value,
        ]),
      })),
      reference: measure === 'tickMs' ? { label: 'One tick', value: 40 } : undefined,
    })
  return {
    'mixer-baselines': barChart({
      title: 'One participant’s tick, with mute and 4 rooms',
      unit: 'Microseconds',
      categories: ['Sotto’s kernel', 'The same circuit in node-seal', figures.fastestClassicBrp],
      series: [{ name: 'Median', values: [kernel, reference, classicBrp] }],
    }),
    'mixer-time': against('tickMs', 'Mixing one tick on one CPU core', 'Milliseconds'),
    'mixer-memory': against('memoryMB', 'A meeting’s memory', 'Megabytes'),
  }
}
