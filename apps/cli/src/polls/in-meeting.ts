// One party's side of an average that is taken in a meeting, with no sound.
import { createHostRecord, longestVector, Participant, type PollView, withToken } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS, type Invite, POLL_LIMITS } from '@sotto/protocol'
import { CommandError, printStatus } from '../terminal.ts'
import type { Bounds, Party, Tallies } from './party.ts'

/** A long vector is averaged in parts. Each poll's title gives the part's offset and the whole length. */
const PART = /^Average of numbers (\d+) onwards, of (\d+)$/
const partTitle = (at: number, length: number): string => `Average of numbers ${at + 1} onwards, of ${length}`
/** Time for the others to be sent the last result before the host leaves. */
const LINGER_MS = 10_000

export interface HostingOptions extends Bounds {
  url: string
  parties: number
  token: string | undefined
}

export async function hostAverage(name: string, party: Party, options: HostingOptions): Promise<Tallies> {
  const { url, parties, token, max, maxWeight } = options
  const record = createHostRecord({ ...DEFAULT_SETTINGS, muteMasks: false })
  const profile = { name, deaf: true }
  const self = Participant.host(await nodePlatform(), url, profile, token ? withToken(record, token) : record)
  return takePart(self, party, async () => {
    await until(self, () => self.view.phase === 'joined')
    const host = self.host!
    host.setWaitingRoom(false)
    printStatus(
      `Waiting for ${parties - 1} more. Send each of them this link, and nobody else:\n${host.view.inviteLink}`,
    )
    await until(self, () => self.view.people.length >= parties)
    host.setLocked(true)

    const voters = self.view.people.slice(0, parties).map(({ member }) => member)
    const trustees = voters.slice(0, POLL_LIMITS.trustees.most)
    const weights = new Map(voters.map((member) => [member, maxWeight]))
    const [{ length }, partLength] = [party.values, longestVector(trustees.length, trustees.length)]
    for (let at = 0, count = 0; at < length; at += partLength, count++) {
      const part = { text: partTitle(at, length), length: Math.min(partLength, length - at) }
      const question = { kind: 'vector', min: -max, max, ...part } as const
      host.startPoll({ question, voters, weights, trustees, threshold: trustees.length })
      await until(self, () => self.view.polls[count]?.stage === 'voting')
      host.closePoll()
      await until(self, () => self.view.polls[count]!.tally)
    }
    await Promise.race([
      until(self, () => self.view.people.length === 1),
      new Promise((resolve) => setTimeout(resolve, LINGER_MS).unref()),
    ])
  })
}

export async function joinAverage(name: string, party: Party, invite: Invite): Promise<Tallies> {
  const self = Participant.join(await nodePlatform(), invite, { name, deaf: true })
  printStatus('Waiting for the host to begin.')
  return takePart(self, party)
}

/** Votes as soon as each poll appears, before its key is made, so that the host cannot close it first. */
async function takePart(self: Participant, party: Party, runPolls?: () => Promise<void>): Promise<Tallies> {
  const tallies: Tallies = []
  const voteInEachPoll = async (): Promise<void> => {
    for (let at = 0; at < party.values.length;) {
      await until(self, () => self.view.polls[tallies.length])
      const values = partFor(self.view.polls[tallies.length]!, party, at)
      if (at === 0) printStatus(describe(self.view.polls[0]!))
      self.vote({ values, weight: party.weight })
      await until(self, () => self.view.polls[tallies.length]!.tally)
      const { tally, roll, code } = self.view.polls[tallies.length]!
      if (tally!.voted < roll.length)
        throw new CommandError(`Only ${tally!.voted} of ${roll.length} parties gave their numbers.`)
      if (at === 0) printStatus(`Poll code: ${code}`)
      tallies.push(tally!)
      at += values.length
    }
  }
  try {
    await Promise.all([voteInEachPoll(), runPolls?.()])
    return tallies
  } finally {
    self.leave()
  }
}

function describe({ roll, trustees }: PollView): string {
  const names = (people: { name: string }[]): string => people.map(({ name }) => name).join(', ')
  return `Parties: ${names(roll)}.${trustees.length < roll.length ? ` The key is held by ${names(trustees)}.` : ''}`
}

function partFor(
  { question, mine, roll, trustees, threshold }: PollView,
  { values, weight }: Party,
  at: number,
): number[] {
  const [, first, length] = PART.exec(question.text) ?? []
  if (question.kind !== 'vector' || Number(first) !== at + 1)
    throw new CommandError('That link is not for an average.')
  if (!mine) throw new CommandError('The host began without you.')
  const holders = trustees.filter(({ member }) => roll.some((party) => party.member === member)).length
  if (threshold < trustees.length || holders < Math.min(roll.length, POLL_LIMITS.trustees.most))
    throw new CommandError(
      'The host has not shared the key among the parties, so your numbers were not sent.',
    )
  if (Number(length) !== values.length)
    throw new CommandError(`The host has ${length} numbers, and you have ${values.length}.`)
  if (weight > mine.weight)
    throw new CommandError(
      `Your weight is ${weight}, and the host allows ${mine.weight}. Ask them to raise --max-weight.`,
    )
  const outside = values.findIndex((value) => Math.abs(value) > question.max)
  if (outside >= 0)
    throw new CommandError(
      `Your number ${outside + 1} is ${values[outside]}, and the host allows ±${question.max}. Ask them to raise --max.`,
    )
  return values.slice(at, at + question.length)
}

/** Waits for a condition. It throws the reason if the meeting ends, a poll fails or the host leaves first. */
async function until(self: Participant, condition: () => unknown): Promise<void> {
  const failure = (): string | undefined => self.view.polls.at(-1)?.failure?.message
  const hostLeft = (): boolean => self.view.phase === 'joined' && self.view.hostAway && !self.host
  await self
    .until(() => condition() || failure() || hostLeft())
    .catch((error: Error) => Promise.reject(new CommandError(error.message)))
  if (!condition()) throw new CommandError(failure() ?? 'The host has left.')
}
