import { setTimeout as sleep } from 'node:timers/promises'
import { createHostRecord, Participant, type Platform, type PollView, type Tally } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS, POLL_LIMITS, type Question } from '@sotto/protocol'
import { spawnServer } from '../../testbed/processes/sotto-server.ts'
import { round } from '../support/statistics.ts'
import { until } from '../support/until.ts'
import { VoterGroup } from './voter-group.ts'
import type { Commands } from './voters-process.ts'
import { weightOf } from './votes.ts'

/** How long a poll stays open. */
const VOTING_MS = 2000
/** Snapshots name a poll for a while after its end, and a newcomer would check it, and so be warmed up. */
const BETWEEN_POLLS_MS = 4000
/** The voters all knock at once from one address. The server plans time for their sound, though most send none. */
const LIFTED_LIMITS = ['--max-waiting=1000', '--max-waiting-per-address=1000', '--max-load-percent=10000']
const PATIENCE_MS = 900_000

export interface Outcome {
  kind: Question['kind']
  setupSeconds: number
  openSeconds: number
  downloadMB: number
  frames: number
  lostFrames: number
  tallies: Tally[]
  record: string
}

export async function timed<T>(step: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now()
  return [await step(), round((performance.now() - start) / 1000)]
}

/**
 * Whole polls on a real server. Each voter is a whole client on a socket of its own. The party that is timed is
 * a voter and a trustee, which is the most work that any party has, and each poll gets a new process for it.
 */
export class PolledMeeting {
  readonly #chair: Participant
  readonly #voters: number
  #crowd: VoterGroup[] = []
  /** The chair checks the ballots as everyone does, but not before this resolves. */
  #chairMayWork = Promise.resolve()

  private constructor(node: Platform, url: string, voters: number) {
    const openCryptoWorker: Platform['openCryptoWorker'] = () => {
      const worker = node.openCryptoWorker!()
      return { ...worker, run: (...job) => this.#chairMayWork.then(() => worker.run(...job)) }
    }
    const record = createHostRecord({ ...DEFAULT_SETTINGS, muteMasks: false })
    this.#chair = Participant.host({ ...node, openCryptoWorker }, url, { name: 'Chair' }, record)
    this.#voters = voters
  }

  /** The chair speaks one note throughout. */
  static async open(stack: AsyncDisposableStack, voters: number): Promise<PolledMeeting> {
    const server = stack.adopt(await spawnServer(0, ...LIFTED_LIMITS), (one) => one.stop())
    let phase = 0
    const node = await nodePlatform({
      microphone: (block) => block.forEach((_, i) => (block[i] = 0.2 * Math.sin(0.2 * phase++))),
    })
    const meeting = new PolledMeeting(node, server.url, voters)
    const chair = stack.adopt(meeting.#chair, (one) => one.leave())
    await chair.until((view) => view.phase === 'joined')
    chair.host!.setWaitingRoom(false)
    console.error(`Waiting for ${voters} voters`)
    const others = [...Array(voters).keys()].slice(1)
    // Those who may be trustees have a process of their own, so that they do not wait behind the rest.
    const groups = Map.groupBy(others, (number) => (number < POLL_LIMITS.trustees.most ? -1 : number % 2))
    meeting.#crowd = [...groups.values()].map((group) => stack.use(meeting.#seat(group, false)))
    await Promise.all(meeting.#crowd.map(({ joined }) => joined))
    return meeting
  }

  async poll(question: Question, trustees: number, timing: 'alone' | 'together'): Promise<Outcome> {
    console.error(`A poll of the kind ${question.kind}, with ${trustees} trustees, timed ${timing}`)
    const host = this.#chair.host!
    if (this.#chair.view.polls.length > 0) await sleep(BETWEEN_POLLS_MS)
    await until(() => this.#chair.view.people.length === this.#voters)
    using party = this.#seat([0], true)
    await party.joined
    const everyone = [party, ...this.#crowd]
    await Promise.all(this.#crowd.map((group) => group.run('dropHeld')))
    const members = this.#chair.view.people
      .filter(({ me }) => !me)
      .toSorted((a, b) => Number(a.name) - Number(b.name))
      .map(({ member }) => member)
    const weights = new Map(members.map((member, voter) => [member, weightOf(voter)]))
    const [, setupSeconds] = await timed(() => {
      host.startPoll({ question, voters: members, weights, trustees: members.slice(0, trustees) })
      return Promise.all(everyone.map((group) => group.run('vote', this.#current.id)))
    })
    await sleep(VOTING_MS)
    await Promise.all(everyone.map((group) => group.run('hold')))

    host.closePoll()
    host.waitForBallots()
    const [results, openSeconds] = await (timing === 'alone'
      ? this.#countAlone(party, trustees)
      : timed(() => this.#finish(everyone)))
    await this.#chair.until(() => this.#current.record)
    const { frames, lostFrames, bytesRead } = results[0]!
    return {
      kind: question.kind,
      setupSeconds,
      openSeconds,
      downloadMB: round(bytesRead / 1e6),
      frames,
      lostFrames,
      tallies: [...results, this.#current].map(({ tally }) => tally!),
      record: this.#current.record!,
    }
  }

  get #current(): PollView {
    return this.#chair.view.polls.at(-1)!
  }

  #seat(numbers: number[], isTimed: boolean): VoterGroup {
    return new VoterGroup(this.#chair.host!.view.inviteLink, numbers, isTimed)
  }

  async #finish(groups: VoterGroup[], below: number | null = null): Promise<Finished> {
    return (await Promise.all(groups.map((group) => group.run('finish', this.#current.id, below)))).flat()
  }

  /** Gives the time that the party takes while nobody else is working. */
  async #countAlone(party: VoterGroup, trustees: number): Promise<[Finished, number]> {
    const awaitsOnlyParty = (): boolean => this.#current.progress?.awaited.join() === '0'
    // The others cast their ballots first. Then the party casts, reads and checks them all, and reports.
    const { promise, resolve: resumeChair } = Promise.withResolvers<void>()
    this.#chairMayWork = promise
    await Promise.all(this.#crowd.map((group) => group.run('post', 1)))
    await until(awaitsOnlyParty, PATIENCE_MS)
    const [, checking] = await timed(() => party.run('post', 2))

    // The other trustees go as far as they can. Then the party approves, sums, and checks the others' sums.
    resumeChair()
    let areDone = false
    const others = this.#finish(this.#crowd, trustees).finally(() => (areDone = true))
    await until(() => areDone || (awaitsOnlyParty() && this.#current.roll[0]!.fingerprint), PATIENCE_MS)
    const [own, opening] = await timed(() => this.#finish([party]))
    return [[...own, ...(await others)], round(checking + opening)]
  }
}

type Finished = Awaited<ReturnType<Commands['finish']>>
