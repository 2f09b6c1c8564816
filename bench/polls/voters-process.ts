// Some of the voters. Arguments: an invite link, the first voter's number, the step between their numbers, and
// how many voters there are in all. It reports to its parent when its voters have joined, and in each poll when
// they all have the key and when they all have the result.
import { type MeetingView, Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { parseInvite } from '@sotto/protocol'
import { exitWithParent } from '../support/child-process.ts'
import { voteOf } from './votes.ts'

const [link = '', ...numbers] = process.argv.slice(2)
const [first = 0, step = 1, everyone = 0] = numbers.map(Number)
exitWithParent()
process.on('uncaughtException', (error) => process.send!(String(error)))

const platform = await nodePlatform()
const voters = Array.from({ length: Math.ceil((everyone - first) / step) }, (_, i) => first + i * step).map(
  (number) => ({
    number,
    participant: Participant.join(platform, parseInvite(link), { name: String(number), deaf: true }),
  }),
)
const all = (test: (view: MeetingView) => unknown): Promise<MeetingView[]> =>
  Promise.all(voters.map(({ participant }) => participant.until(test)))

await all(({ people }) => people.length === everyone + 1)
process.send!([])
for (let count = 0; ; count++) {
  const reached = async (stage: string): Promise<MeetingView[]> => {
    const views = await all(({ polls }) => polls[count]?.stage === stage || polls[count]?.failure)
    const failure = views.map(({ polls }) => polls[count]!.failure).find(Boolean)
    if (failure) throw new Error(failure.message)
    return views
  }
  const [view] = await reached('voting')
  for (const { number, participant } of voters)
    participant.vote(voteOf(view!.polls[count]!.question.kind, number))
  process.send!([])
  process.send!((await reached('result')).map(({ polls }) => polls[count]!.tally))
}
