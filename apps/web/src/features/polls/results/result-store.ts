// Finished polls are kept in IndexedDB, since a record can be larger than all of local storage.
import { bytesToHex } from '@noble/hashes/utils.js'
import type { Participant, PollView } from '@sotto/client'
import { Question, Rule } from '@sotto/protocol'
import { createStore, delMany, get, getMany, keys, setMany } from 'idb-keyval'
import { z } from 'zod'
import { Observable } from '../../../state/observable.ts'
import { isForScripts, isRunning } from '../poll-facts.ts'

/** A record has a key of its own, so that listing the results reads none of them. */
const [RESULT, RECORD] = ['result.', 'record.']
const database = createStore('sotto.polls', 'results')

const people = z.array(z.looseObject({ name: z.string() }))
const StoredResult = z.object({
  version: z.literal(1),
  meeting: z.string(),
  seenAt: z.number().optional(),
  poll: z.looseObject({
    id: z.string(),
    date: z.number(),
    question: Question,
    rule: Rule,
    roll: people,
    trustees: people,
  }),
})

export interface KeptResult {
  /** The meeting's id, in hex. */
  meeting: string
  poll: PollView
  /** When it was over, by this device's clock. A poll's own date is by the leader's. */
  seenAt?: number
  /** The browser would not store it, so only this page has it. */
  unstored?: boolean
}

export function resultsOf(results: readonly KeptResult[], meeting: Uint8Array): KeptResult[] {
  const id = bytesToHex(meeting)
  return results.filter((result) => result.meeting === id)
}

function withoutVotes({ mine, ...poll }: PollView): PollView {
  const ballots = mine?.ballots.map(({ index }) => ({ index, vote: undefined })) ?? []
  return { ...poll, progress: undefined, mine: mine && { ...mine, vote: undefined, ballots } }
}

/** What can still change once a poll is over: a late result, or a teller's late false sum. */
const stateOf = ({ id, stage, trustees }: PollView): string =>
  [id, stage, ...trustees.map(({ fault }) => fault)].join()

/** The results that this browser has seen, the newest first. */
class ResultStore extends Observable<KeptResult[]> {
  #loaded: Promise<void> = Promise.resolve()

  load(): Promise<void> {
    return (this.#loaded = this.#read().catch(() => {}))
  }

  follow(participant: Participant, meeting: Uint8Array): void {
    const seen = new Set<string>()
    participant.subscribe(() => {
      for (const poll of participant.view.polls) {
        if (isRunning(poll) || isForScripts(poll) || seen.has(stateOf(poll))) continue
        seen.add(stateOf(poll))
        void this.#keep({ meeting: bytesToHex(meeting), poll: withoutVotes(poll), seenAt: Date.now() })
      }
    })
  }

  async recordOf({ id, record }: PollView): Promise<string | undefined> {
    return record ?? (await get<{ text?: string }>(RECORD + id, database))?.text
  }

  async forget({ poll, unstored }: KeptResult): Promise<void> {
    if (!unstored) await delMany([RESULT + poll.id, RECORD + poll.id], database)
    this.set(this.view.filter((result) => result.poll.id !== poll.id))
  }

  async #read(): Promise<void> {
    const names = (await keys<string>(database)).filter((key) => key.startsWith(RESULT))
    const values = await getMany<unknown>(names, database)
    const stored = values.filter((value): value is KeptResult => StoredResult.safeParse(value).success)
    this.#show([...stored, ...this.view])
  }

  async #keep(result: KeptResult): Promise<void> {
    const { meeting, poll, seenAt } = result
    await this.#loaded
    const before = this.view.find((one) => one.poll.id === poll.id)?.poll
    if (
      before &&
      (poll.tally ? stateOf(before) === stateOf(poll) : before.stage === 'result' || before.failure)
    )
      return
    this.#show([...this.view, result])
    try {
      const entries: [string, unknown][] = [
        [RESULT + poll.id, { version: 1, meeting, seenAt, poll: { ...poll, record: undefined } }],
      ]
      if (poll.record) entries.push([RECORD + poll.id, { version: 1, text: poll.record }])
      await setMany(entries, database)
    } catch {
      this.#show([...this.view, { ...result, unstored: true }])
    }
  }

  /** Of two entries for one poll, the later wins. */
  #show(results: KeptResult[]): void {
    const byId = new Map(results.map((result) => [result.poll.id, result]))
    this.set([...byId.values()].sort((a, b) => b.poll.date - a.poll.date))
  }
}

export const resultStore = new ResultStore([])
