import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { verifyRecord } from '@sotto/client'
import { openPollOf, pollIdOf, readRecord, VSS } from '@sotto/client/testing'
import { UserError } from '@sotto/protocol'
import { stateless, type Target } from '../../fuzzer.ts'
import { mutateBytes } from '../../mutate-bytes.ts'
import { mutateJson } from '../../mutate-value.ts'

const textOf = (name: string): string =>
  readFileSync(new URL(`../../../../apps/cli/test/polls/records/${name}.json`, import.meta.url), 'utf8')

const HANDS: unknown = JSON.parse(textOf('hands'))
const { notice, vouches, ballots } = readRecord(textOf('motion'))
const { terms } = openPollOf(notice, pollIdOf(notice), vouches)
const BALLOT = ballots[0]!.body

/** Each accepts its sample, and nothing that differs from it. */
export const RECORD_TARGETS: Target[] = [
  stateless({
    name: "a poll's record",
    refusal: UserError,
    oneIn: 10,
    next: (random) => (random.chance(0.05) ? JSON.stringify(HANDS) : mutateJson(HANDS, random)),
    async feed(text) {
      await verifyRecord(text)
      assert.deepEqual(JSON.parse(text), HANDS)
      return true
    },
  }),
  stateless({
    name: 'a secret ballot',
    oneIn: 50,
    next: (random) => (random.chance(0.05) ? BALLOT : mutateBytes(BALLOT, random)),
    feed(body) {
      const [isValid] = VSS.checkBallots(terms, [{ index: 0, body }])
      if (isValid) assert.deepEqual(body, BALLOT)
      return isValid!
    },
  }),
]
