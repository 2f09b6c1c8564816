// Some of the voters. Arguments: an invite link, whether they have sound, and their numbers. It reports to its
// parent when they have joined, and answers each command when they have all carried it out.
import { nodePlatform } from '@sotto/client/node'
import { parseInvite } from '@sotto/protocol'
import { GapCounter } from '../../testbed/bots/gap-counter.ts'
import { exitWithParent } from '../support/child-process.ts'
import { GatedVoter } from './gated-voter.ts'

const SNAPSHOT_READERS = 50

const [link = '', sound, ...numbers] = process.argv.slice(2)
exitWithParent()
process.on('uncaughtException', (error) => process.send!(String(error)))

let gaps = new GapCounter()
const platform = await nodePlatform({
  speaker: (tick, samples) =>
    gaps.add(
      tick,
      samples.some((sample) => Math.abs(sample) > 0.05),
    ),
})
const voters = numbers.map(
  (number) =>
    new GatedVoter(
      platform,
      parseInvite(link),
      Number(number),
      sound !== 'sound',
      SNAPSHOT_READERS / numbers.length,
    ),
)
const each = <T>(step: (voter: GatedVoter) => T, below = Infinity): Promise<Awaited<T>[]> =>
  Promise.all(voters.filter(({ number }) => number < below).map(step))

const COMMANDS = {
  async vote(id: string) {
    await each((voter) => voter.vote(id))
  },
  async dropHeld() {
    await each((voter) => voter.release(false))
  },
  async hold() {
    gaps = new GapCounter()
    await each((voter) => voter.hold())
  },
  async post(count: number) {
    await each((voter) => voter.runUntilPosted(count))
  },
  /** Lets the voters below that number go on until they have the result. */
  finish: (id: string, below: number | null) =>
    each(async (voter) => {
      voter.release()
      const { tally } = await voter.reaches(id, 'result')
      return { tally: tally!, bytesRead: voter.bytesRead, frames: gaps.frames, lostFrames: gaps.lost }
    }, below ?? Infinity),
}
export type Commands = typeof COMMANDS

process.on('message', ([name, ...args]: [keyof Commands, ...unknown[]]) => {
  const running = Reflect.apply(COMMANDS[name], undefined, args) as Promise<object | undefined>
  void running.then((answer) => process.send!(answer ?? []))
})
await each(({ participant }) =>
  participant.until((view) => (sound === 'sound' ? view.sound === 'on' : view.phase === 'joined')),
)
process.send!([])
