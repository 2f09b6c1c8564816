import { randomBytes } from '@noble/curves/utils.js'
import { verifyRecord } from '@sotto/client'
import { ballotOfBits, PollJobs, sealBox } from '@sotto/client/testing'
import { describe, expect, test } from 'vitest'
import { patchForTest } from '../helpers.ts'
import { alterPosts, begin, close, FOUR, meeting, namedIn, pollOf } from './helpers.ts'

/** Alters the client that casts the ballot with this index. */
const alterBallot = (index, make) =>
  patchForTest(PollJobs.prototype, 'createBallot', async (create, terms, at, vote, hasVoted, keys) => {
    const seal = ({ body, shares }) =>
      Promise.all(
        shares.map((share, trustee) => sealBox(terms, { index, trustee }, keys[trustee], share)),
      ).then((boxes) => ({ body, boxes }))
    return at === index ? make({ terms, seal, create, keys }) : create(terms, at, vote, hasVoted, keys)
  })

describe('a voter who cheats is left out and named, and the others are counted', () => {
  const ofBits =
    (...bits) =>
    ({ terms, seal }) =>
      seal(ballotOfBits(terms, 3, bits.map(BigInt)))
  const honest = (terms) => ballotOfBits(terms, 3, [1n, 1n, 1n, 0n, 0n])
  test.each([
    ['stuffs the box', 'invalid', ofBits(1, 1, 22, 0, 0)],
    ['takes votes from one side for the other', 'invalid', ofBits(1, 1, 2, -1, 0)],
    [
      'deals one trustee a share of another vote',
      'bad-share',
      ({ terms, seal }) => {
        const { body, shares } = honest(terms)
        return seal({ body, shares: shares.with(1, honest(terms).shares[1]) })
      },
    ],
    [
      'deals boxes that do not open',
      'bad-share',
      ({ terms }) => ({ body: honest(terms).body, boxes: [1, 2, 3].map(() => randomBytes(1520)) }),
    ],
  ])('one who %s', async (_, reason, make) => {
    const [sim, actors] = await meeting(FOUR)
    alterBallot(3, make)
    await begin(sim, actors, [0, 1, 1, 0], { trustees: [1, 2, 3] })
    const { record } = await close(sim, actors)
    for (const poll of [...actors.map(pollOf), await verifyRecord(record)]) {
      expect(poll.tally).toEqual({ ballots: 3, voted: 3, weight: 3, counts: [1, 2, 0] })
      expect(namedIn(poll)).toEqual([`Dev ${reason}`])
    }
    expect(pollOf(actors[3]).mine).toMatchObject({
      counted: false,
      problem: expect.stringContaining('not counted'),
    })
  })

  test('one who votes out of range', async () => {
    const [sim, actors] = await meeting(FOUR)
    alterBallot(3, ofBits(1, 1, 1, 1, 1, 2))
    await begin(sim, actors, [1, 2, 6, 0], {
      question: { kind: 'number', text: 'How many?', min: 0, max: 10, step: 1 },
      trustees: [1, 2, 3],
    })
    const poll = await close(sim, actors)
    expect([poll.tally.averages, namedIn(poll)]).toEqual([[3], ['Dev invalid']])
  })

  test('one who copies another’s ballot, boxes and all', async () => {
    const [sim, actors] = await meeting(FOUR)
    let [victim, copy] = []
    alterPosts((post, { attachments, poll, signer }) => {
      if (post.type === 'ballot' && post.index === 0) victim = { body: post.body, attachments }
      if (post.type !== 'ballot' || post.index !== 3 || copy) return undefined
      copy = () => poll.post({ ...post, body: victim.body }, signer, victim.attachments)
      return []
    })
    await begin(sim, actors, [0, 1, 1, 0], { trustees: [1, 2, 3] })
    actors[0].participant.host.closePoll()
    await sim.until(() => victim && copy)
    copy()
    const poll = await close(sim, actors)
    expect([poll.tally.counts, namedIn(poll)]).toEqual([[1, 2, 0], ['Dev invalid']])
  })

  test('but one who claims to have voted on a blank ballot only fails to open the votes', async () => {
    const [sim, actors] = await meeting(FOUR)
    alterBallot(3, ofBits(1, 0, 0, 0, 0))
    await begin(sim, actors, [0, 1], { trustees: [1, 2, 3] })
    expect((await close(sim, actors)).failure.reason).toBe('too-few-votes')
  })

  test('one who hands in two ballots has one counted', async () => {
    const [sim, actors] = await meeting(FOUR)
    alterPosts((post) =>
      post.type === 'ballot' && post.index === 3 ? [{}, { body: post.body.with(0, 1) }] : undefined,
    )
    await begin(sim, actors, [0, 1, 1, 0], { trustees: [1, 2, 3] })
    expect((await close(sim, actors)).tally).toMatchObject({ ballots: 4, counts: [2, 2, 0] })
  })
})
