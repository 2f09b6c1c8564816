// Trustees against a leader and a server that work together. Nothing is sealed here, so they see all that is sent.
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import { ballotLayout, decryptionShareLayout, decryptTotal } from '@sotto/he-wasm/polls'
import { ballotDigest, pack, Signer, type TrusteeStatement } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { isCrossChecked } from '../../src/features/polls/decryption-shares.ts'
import { exposureOf } from '../../src/features/polls/exposure.ts'
import { jointKeyOf } from '../../src/features/polls/joint-key.ts'
import { PollJobs } from '../../src/features/polls/poll-jobs.ts'
import { PollParticipant } from '../../src/features/polls/poll-participant.ts'
import { PollTranscript } from '../../src/features/polls/poll-transcript.ts'
import { tallyOf, valuesOf } from '../../src/features/polls/tally.ts'

const cipher = await loadThresholdCkks()
const jobs = new PollJobs()
const MOTION = { kind: 'motion', text: 'Strike?' }
const VOTES = [0, 0, 1, 2, 0]
const EVERYONE = [0, 1, 2, 3, 4]
const layout = ballotLayout(20)

/** Five people, all voters and trustees, of whom three open. */
class Rig {
  signers = EVERYONE.map(() => new Signer(crypto.getRandomValues(new Uint8Array(32))))
  notice = {
    nonce: new Uint8Array(16),
    question: MOTION,
    roll: this.signers.map(({ publicKey }, i) => [i + 1, publicKey, 1]),
    trustees: this.signers.map(({ publicKey }, i) => [i + 1, publicKey]),
    threshold: 3,
  }
  /** The leader's own. */
  transcript = new PollTranscript(this.notice, () => true)
  commitments = []
  ballots = new Map()
  statements = []
  /** Decides what a trustee's statement becomes for each reader, and whom each reader takes to be present. */
  relay = (statement: TrusteeStatement, _reader) => statement
  sees = (_reader, _trustee) => true
  #outbox = []
  participants = this.signers.map(
    (signer, me) =>
      new PollParticipant(this.notice, false, {
        signer,
        jobs,
        isPresent: (member) => this.sees(me, member - 1),
        reply: (reply) =>
          reply.type === 'commitment' ? (this.commitments[me] = reply) : this.#outbox.push(reply),
        send: (message) =>
          message.type === 'ballot'
            ? this.ballots.set(me, message.body)
            : this.#outbox.push({ ...message, me }),
      }),
  )

  async settle() {
    do {
      for (const message of this.#outbox.splice(0)) {
        if (message.type === 'statement') this.#pass(message)
        else
          for (const voter of message.voters)
            this.participants[message.me].trustee.receiveBallot(
              voter,
              this.ballots.get(voter) ?? new Uint8Array(),
            )
      }
      for (const participant of this.participants) await participant.advance()
    } while (this.#outbox.length > 0)
  }

  async announce(letter, to = EVERYONE) {
    this.transcript.add(letter)
    for (const reader of to) this.participants[reader].receive(letter)
    await this.settle()
  }

  async close() {
    await this.settle()
    await this.announce(jointKeyOf(this.transcript))
    this.participants.forEach((participant, i) => participant.choose(VOTES[i]))
    await this.announce({ type: 'close' })
    return this
  }

  list(voters = EVERYONE) {
    return {
      type: 'list',
      commitments: voters.map((voter) => [
        voter,
        this.commitments[voter].digest,
        this.commitments[voter].signature,
      ]),
    }
  }

  total(voters = EVERYONE, added = voters) {
    return { type: 'total', voters, sum: layout.sum(added.map((voter) => this.ballots.get(voter))) }
  }

  /** A voter's altered client signs this in place of its own ballot. */
  forge(voter, ballot) {
    this.commitments[voter] = this.transcript.signCommitment(
      this.signers[voter],
      voter,
      ballotDigest(this.transcript.id, voter, ballot),
    )
    return ballot
  }

  said(step) {
    return this.statements.filter((statement) => statement.step === step)
  }

  get failures() {
    return [...new Set(this.participants.map(({ failure }) => failure?.reason))]
  }

  #pass(statement) {
    this.statements.push(statement)
    this.transcript.add(statement)
    this.participants.forEach((participant, reader) => {
      const passed = this.relay(statement, reader)
      if (passed) participant.receive(passed)
    })
  }
}

async function withBallotsIn() {
  const rig = await new Rig().close()
  await rig.announce(rig.list())
  return rig
}

const outcomeOf = (rig) => ({ failures: rig.failures, partials: rig.said('partials') })
const refusedAs = (reason) => ({ failures: [reason], partials: [] })

test('an honest poll opens, and everyone finds their own ballot in it', async () => {
  const rig = await new Rig().close()
  expect(rig.ballots.size).toBe(0)
  await rig.announce(rig.list())
  await rig.announce(rig.total())
  for (const { tally, counted, trustee } of rig.participants)
    expect([tally, counted, trustee.shares.size]).toEqual([
      { ballots: 5, voted: 5, weight: 5, counts: [3, 1, 1] },
      true,
      0,
    ])
})

test('the shares of two trustees, the host among them, decrypt no ballot, and those of three would', async () => {
  const rig = await withBallotsIn()
  const [ballot, scaling] = [rig.ballots.get(2), { ...rig.transcript.parameters.scaling, floodBits: 0 }]
  const readBy = (...group) => {
    const shares = new Map(group.flatMap((trustee) => [...rig.participants[trustee].trustee.shares]))
    return decryptTotal(ballot, cipher.decryptionShares([...shares.values()], ballot, scaling), scaling)
  }
  const truth = valuesOf(MOTION, 20, VOTES[2], 1)
  const matches = (values) => values.filter((value, i) => Math.abs(value - truth[i]) < 1e-6).length
  expect(matches(readBy(0, 1, 3))).toBe(20)
  for (const other of [1, 2, 3, 4]) expect(matches(readBy(0, other))).toBe(0)

  // Nor does the leader's relaying give it a share: they travel sealed to their holders.
  const relayed = Buffer.concat(rig.statements.map(({ body }) => body))
  const shares = rig.participants.flatMap(({ trustee }) => [...trustee.shares.values()])
  expect(shares.filter((share) => relayed.includes(Buffer.from(share.subarray(0, 32))))).toEqual([])
})

describe('trustees refuse', () => {
  test('a "total" that is one person’s ballot', async () => {
    const [disguised, open] = [await withBallotsIn(), await withBallotsIn()]
    await disguised.announce(disguised.total(EVERYONE, [2]))
    expect(outcomeOf(disguised)).toEqual(refusedAs('wrong-total'))
    await open.announce(open.total([2]))
    expect(outcomeOf(open)).toEqual(refusedAs('too-few-ballots'))
  })

  test('one person’s ballot three times', async () => {
    const rig = await withBallotsIn()
    await rig.announce(rig.total([2, 2, 2]))
    expect(outcomeOf(rig)).toEqual(refusedAs('unsigned-ballot'))
  })

  const cancelling = (rig) =>
    layout.write(
      [0, 1, 3].reduce(
        (sum, voter) => layout.add(sum, layout.read(rig.ballots.get(voter)), -1),
        layout.zeros(),
      ),
    )

  test('a ballot made to cancel the others', async () => {
    const rig = await withBallotsIn()
    rig.ballots.set(4, cancelling(rig))
    expect(rig.total().sum).toEqual(rig.ballots.get(2))
    await rig.announce(rig.total())
    expect(outcomeOf(rig)).toEqual(refusedAs('wrong-ballot'))
  })

  test('the same ballot, signed by its voter and put on a second list', async () => {
    const rig = await withBallotsIn()
    rig.ballots.set(4, rig.forge(4, cancelling(rig)))
    await rig.announce(rig.list())
    await rig.announce(rig.total())
    expect(outcomeOf(rig)).toEqual(refusedAs('wrong-ballot'))
  })

  test('a list with a ballot that its voter did not sign', async () => {
    const rig = await new Rig().close()
    rig.commitments[1] = rig.transcript.signCommitment(rig.signers[0], 1, new Uint8Array(32))
    await rig.announce(rig.list())
    expect(outcomeOf(rig)).toEqual(refusedAs('unsigned-ballot'))
    expect(rig.ballots.size).toBe(0)
  })

  test('differing sets', async () => {
    const rig = await withBallotsIn()
    await rig.announce(rig.total(), [0, 1, 2])
    await rig.announce(rig.total([0, 1, 3, 4]), [3, 4])
    expect(outcomeOf(rig)).toEqual(refusedAs('differing-sets'))
  })

  test('a set that a trustee who is present has not signed, even if the other signatures are withheld', async () => {
    const rig = await withBallotsIn()
    const sameSide = (a, b) => a < 3 === b < 3
    rig.relay = (statement, reader) => (sameSide(statement.trustee, reader) ? statement : undefined)
    await rig.announce(rig.total(), [0, 1, 2])
    await rig.announce(rig.total([0, 1, 3, 4]), [3, 4])
    expect([rig.said('set').length, rig.said('partials').length]).toEqual([5, 0])
    // Told that the others have left, only a majority opens, and so only one set.
    rig.sees = sameSide
    await rig.settle()
    expect(rig.said('partials').map(({ trustee }) => trustee)).toEqual([0, 1, 2])
  })

  test('a second opening', async () => {
    const rig = await withBallotsIn()
    await rig.announce(rig.total())
    await rig.announce(rig.total([0, 1, 3, 4]))
    expect(rig.said('partials').length).toBe(5)
    expect(rig.said('refusal').map(({ body }) => body)).toEqual(EVERYONE.map(() => pack('second-opening')))
    expect(rig.participants[0].tally.counts).toEqual([3, 1, 1])
  })

  test.each(['seed', 'deal'])('a %s other than the one that was pledged', async (step) => {
    const rig = new Rig()
    rig.relay = (statement) =>
      statement.step === step && statement.trustee === 4
        ? rig.transcript.signStatement(
            rig.signers[4],
            4,
            step,
            statement.body.with(20, statement.body[20] ^ 1),
          )
        : statement
    await rig.settle()
    expect(outcomeOf(rig)).toEqual(refusedAs('broken-pledge'))
  })
})

test('a voter shows no ballot under a key that the trustees have not all signed', async () => {
  const rig = new Rig()
  await rig.settle()
  const honest = jointKeyOf(rig.transcript)
  await rig.announce({ ...honest, publicKey: cipher.generateKeyShares(honest.seed, 1).publicKey })
  await rig.announce({ type: 'close' })
  expect([rig.commitments, rig.ballots.size]).toEqual([[], 0])
})

describe('a poll is void', () => {
  test.each([
    ['counts twice', (values) => values.with(0, 2)],
    ['is a half', (values) => values.with(0, 0.5).with(1, 0.5)],
    ['claims to be two', (values) => values.with(0, 2).with(16, 2).with(18, 2)],
    ['is garbage', (values) => values.map((_, i) => 0.37 * i)],
  ])('if a ballot %s', async (_, alter) => {
    const rig = await new Rig().close()
    const values = alter(valuesOf(MOTION, 20, 0, 1))
    const ballot = rig.forge(
      4,
      cipher.encrypt(rig.transcript.announced('key'), values, rig.transcript.parameters.scaling),
    )
    await rig.announce(rig.list())
    rig.ballots.set(4, ballot)
    await rig.announce(rig.total())
    expect(rig.failures).toEqual(['totals-disagree'])
  })

  test('if a trustee lies about a partial decryption', async () => {
    const rig = await withBallotsIn()
    const { bytes } = decryptionShareLayout(20)
    rig.relay = (statement) =>
      statement.step === 'partials' && statement.trustee === 0
        ? rig.transcript.signStatement(
            rig.signers[0],
            0,
            'partials',
            statement.body.with(-bytes, statement.body.at(-bytes) ^ 1),
          )
        : statement
    await rig.announce(rig.total())
    expect(rig.participants.slice(1).map(({ failure }) => failure.reason)).toEqual(
      Array(4).fill('partials-differ'),
    )
  })
})

test('a result from just enough trustees is not cross-checked, and one whose word was withheld sees a lie in it', async () => {
  const rig = await withBallotsIn()
  const partial = decryptionShareLayout(20)
  // The same step for each prime is a small shift, which leaves the totals possible.
  const shifted = (body) => {
    const ones = partial.zeros().map((run) => run.fill(1))
    const first = partial.write(partial.add(partial.read(body.subarray(0, partial.bytes)), ones))
    return Uint8Array.of(...first, ...body.subarray(partial.bytes))
  }
  const lie = ({ body }) => rig.transcript.signStatement(rig.signers[0], 0, 'partials', shifted(body))
  rig.relay = (statement) => {
    if (statement.step !== 'partials') return statement
    return [lie(statement), undefined, undefined, statement, statement][statement.trustee]
  }
  await rig.announce(rig.total())
  expect([isCrossChecked(rig.participants[3].transcript), rig.participants[3].failure]).toEqual([
    false,
    undefined,
  ])
  expect(rig.participants[1].failure).toEqual({ reason: 'partials-differ', trustees: [0, 1] })
})

test('what the checks cannot see: weight taken from one option and given to another', () => {
  const honest = [0, 1, 1].map((vote) => valuesOf(MOTION, 20, vote, 1))
  honest[0] = honest[0].with(0, 2).with(1, -1)
  const sums = honest[0].map((_, i) => honest.reduce((sum, values) => sum + values[i], 0))
  expect(tallyOf(MOTION, sums, [1, 1, 1], 1e-9).counts).toEqual([2, 1, 0])
})

test.each([
  [[1, 1, 1], [], []],
  [[5, 5, 5, 20, 20, 20], [], []],
  [[1000, 1000, 1, 1, 1], [], [0, 1]],
  [[1, 1, 1, 4], [3], []],
  [[100, 100, 100, 7], [3], []],
  [[1, 1, 1, 2], [], [3]],
])('the weights %j give away %j, and may give away %j', (weights, certain, possible) => {
  expect(exposureOf(weights)).toEqual({ certain, possible })
})
