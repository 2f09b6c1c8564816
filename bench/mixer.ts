import { type Baselines, compare } from './mixer/baselines.ts'
import { timeTicks } from './mixer/mixer-harness.ts'
import { type Circuit, CIRCUITS, type Growth, growth, kernelHarness, perCore, SIZES } from './mixer/sizes.ts'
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

export async function run(): Promise<Figures> {
  const { noMasks, mute, fourRooms, sixteenRooms } = CIRCUITS
  const long = await longMeeting()
  const baselines = await compare()
  console.error('Finding what fits one core')
  const fitting = {
    perCoreNoMasks: await perCore(noMasks),
    perCoreMute: await perCore(mute),
    perCoreFourRooms: await perCore(fourRooms),
    perCoreSixteenRooms: await perCore(sixteenRooms),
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

/** At the defaults, which include a mute mask for everyone. */
async function longMeeting(): Promise<object> {
  const rig = kernelHarness(CIRCUITS.mute, PEOPLE)
  await timeTicks(rig, WARM_UP_TICKS)
  const times = new Float64Array(TICKS)
  const memoryMB = [heldMegabytes()]
  for (let done = 0; done < TICKS; done += TICKS / 10) {
    times.set(await timeTicks(rig, TICKS / 10), done)
    memoryMB.push(heldMegabytes())
    console.error(`${done + TICKS / 10} of ${TICKS} ticks`)
  }
  rig.close()
  return {
    people: PEOPLE,
    ticks: TICKS,
    tickMs: summarise([...times]),
    withoutMasksTickMs: await briefly(CIRCUITS.noMasks),
    withFourRoomsTickMs: await briefly(CIRCUITS.fourRooms),
    memoryMB,
    memoryGrowthMB: round(memoryMB.at(-1)! - memoryMB[0]!),
  }
}

async function briefly(circuit: Circuit): Promise<object> {
  const rig = kernelHarness(circuit, PEOPLE)
  const times = await timeTicks(rig, BRIEF_TICKS)
  rig.close()
  return summarise(times)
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
    'mixer-time': against('tickMs', 'A tick on one core', 'Milliseconds'),
    'mixer-memory': against('memoryMB', 'A meeting’s memory', 'Megabytes'),
  }
}
