// One party's side of an average that is taken in a meeting, with no sound.
import { createInterface } from 'node:readline/promises'
import { createHostRecord, LONGEST_VECTOR, Participant, type PollView, withToken } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS, type Invite, POLL_LIMITS } from '@sotto/protocol'
import { CommandError, printStatus } from '../terminal.ts'
import type { Bounds, Party, Tallies } from './party.ts'

/** A long vector is averaged in parts. Each poll's title gives the part's offset and the whole length. */
const PART = /^Average of numbers (\d+) onwards, of (\d+)$/
const partTitle = (at: number, length: number): string => `Average of numbers ${at + 1} onwards, of ${length}`
/** Time for the others to be sent the last result before the host leaves. */
const LINGER_MS = 10_000

export interface PartyProfile {
  name: string
  /** Whether a person is at the terminal, to compare the poll code before their numbers leave. */
  asks: boolean
}

export interface HostingOptions extends Bounds {
  url: string
  parties: number
  token: string | undefined
}

export async function hostAverage(
  { name, asks }: PartyProfile,
  party: Party,
  options: HostingOptions,
): Promise<Tallies> {
  const { url, parties, token, max, maxWeight } = options
  const record = createHostRecord({ ...DEFAULT_SETTINGS, muteMasks: false })
  const profile = { name, deaf: true }
  const self = Participant.host(await nodePlatform(), url, profile, token ? withToken(record, token) : record)
  return takePart(self, party, asks, async () => {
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
    const { length } = party.values
    for (let at = 0, count = 0; at < length; at += LONGEST_VECTOR, count++) {
      const part = { text: partTitle(at, length), length: Math.min(LONGEST_VECTOR, length - at) }
      const question = { kind: 'vector', min: -max, max, ...part } as const
      host.startPoll({ question, voters, weights, trustees })
      // If a party has left, closing the poll tells the others why there is no result.
      const hasLeft = (): boolean =>
        self.view.polls[count]!.roll.some(
          ({ member }) => !self.view.people.some((one) => one.member === member),
        )
      await until(self, () => self.view.polls[count]!.progress?.voted === parties || hasLeft())
      host.closePoll()
      await until(self, () => self.view.polls[count]!.tally)
    }
    await Promise.race([
      until(self, () => self.view.people.length === 1),
      new Promise((resolve) => setTimeout(resolve, LINGER_MS).unref()),
    ])
  })
}

export async function joinAverage(
  { name, asks }: PartyProfile,
  party: Party,
  invite: Invite,
): Promise<Tallies> {
  const self = Participant.join(await nodePlatform(), invite, { name, deaf: true })
  printStatus('Waiting for the host to begin.')
  return takePart(self, party, asks)
}

/** No numbers leave before the parties and the code have been shown, and every later part must have the same keys. */
async function takePart(
  self: Participant,
  party: Party,
  asks: boolean,
  runPolls?: () => Promise<void>,
): Promise<Tallies> {
  const tallies: Tallies = []
  const finished = new AbortController()
  const current = (): PollView => self.view.polls[tallies.length]!
  const voteInEachPoll = async (): Promise<void> => {
    for (let at = 0; at < party.values.length;) {
      await until(self, () => current()?.code)
      const values = partFor(current(), party, at)
      if (keysOf(current()) !== keysOf(self.view.polls[0]!))
        throw new CommandError('The host has changed the parties, so the rest of your numbers were not sent.')
      if (at === 0) printStatus(`${describe(current())}\nPoll code: ${current().code}`)
      if (at === 0 && asks) await Promise.race([confirm(finished.signal), until(self, () => false)])
      self.vote({ values, weight: party.weight })
      await until(self, () => current().tally)
      tallies.push(current().tally!)
      at += values.length
    }
  }
  try {
    await Promise.all([voteInEachPoll(), runPolls?.()])
    return tallies
  } finally {
    finished.abort()
    self.leave()
  }
}

async function confirm(signal: AbortSignal): Promise<void> {
  using terminal = createInterface({ input: process.stdin, output: process.stderr })
  const question = 'Compare the code with the other parties, by voice. Send your numbers? [y/N] '
  const answer = await terminal.question(question, { signal }).catch(() => '')
  if (!/^y(es)?$/i.test(answer.trim())) throw new CommandError('Your numbers were not sent.')
}

const keysOf = ({ roll, trustees }: PollView): string => [...roll, ...trustees].map(({ key }) => key).join()

function describe({ roll, trustees }: PollView): string {
  const names = (people: { name: string }[]): string => people.map(({ name }) => name).join(', ')
  return `Parties: ${names(roll)}.${trustees.length < roll.length ? ` The key is held by ${names(trustees)}.` : ''}`
}

function partFor(
  { question, mine, roll, trustees }: PollView,
  { values, weight }: Party,
  at: number,
): number[] {
  const [, first, length] = PART.exec(question.text) ?? []
  if (question.kind !== 'vector' || Number(first) !== at + 1)
    throw new CommandError('That link is not for an average.')
  if (!mine) throw new CommandError('The host began without you.')
  const holders = trustees.filter(({ member }) => roll.some((party) => party.member === member)).length
  if (holders < Math.min(roll.length, POLL_LIMITS.trustees.most))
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
