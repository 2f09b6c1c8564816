import { randomBytes } from '@noble/curves/utils.js'
import { verifyRecord } from '@sotto/client'
import { deriveKey } from '@sotto/client/testing'
import { describe, expect, test } from 'vitest'
import { alterPosts, close, meeting, MOTION, namedIn, pollOf } from './helpers.ts'

describe('a trustee who cheats is passed over', () => {
  async function pollWith(alter) {
    const [sim, actors] = await meeting()
    alterPosts((post, extras) => (post.index === 1 ? alter(post, extras) : undefined))
    actors[0].participant.host.startPoll({ question: MOTION })
    await sim.until(() => actors.every((actor) => pollOf(actor)?.stage === 'voting'))
    for (const [i, { participant }] of actors.entries()) participant.vote([0, 0, 1, 1, 1][i])
    const { record } = await close(sim, actors)
    for (const poll of [...actors.map(pollOf), await verifyRecord(record)])
      expect(poll.tally.counts).toEqual([2, 3, 0])
    return actors.toSpliced(1, 1).map((actor) => namedIn(pollOf(actor)).join())
  }
  const complaint = (key) => [{ body: Uint8Array.of(0, 2, ...key) }]

  test.each([
    [
      'lies in its sum of the turnout',
      'false-sum',
      (post) => (post.type === 'turnout' ? [{ body: post.body.with(0, post.body[0] ^ 1) }] : undefined),
    ],
    [
      'lies in its sum of the votes',
      'false-sum',
      (post) => (post.type === 'totals' ? [{ body: post.body.with(0, post.body[0] ^ 1) }] : undefined),
    ],
    [
      'complains of a good box',
      'false-complaint',
      (post, { poll }) =>
        post.type === 'report' ? complaint(deriveKey(poll.state.trustee.seed, 'box key', 2)) : undefined,
    ],
    [
      'complains with a key that the box was not for',
      'false-complaint',
      (post) => (post.type === 'report' ? complaint(randomBytes(32)) : undefined),
    ],
  ])('and named, if it %s', async (_, fault, alter) => {
    expect(await pollWith(alter)).toEqual(Array(4).fill(`Ben ${fault}`))
  })

  test.each([
    ['never vouches', (post) => (post.type === 'vouch' ? [] : undefined)],
    [
      'says nothing after the close',
      (post) => (post.type === 'vouch' || post.type === 'ballot' ? undefined : []),
    ],
  ])('if it %s', async (_, alter) => {
    expect(await pollWith(alter)).toEqual(['', '', '', ''])
  })

  test('if it gives a voter a key that is no key, and that voter is counted', async () => {
    const alter = (post, { attachments }) =>
      post.type === 'vouch'
        ? [{ attachments: attachments.with(2, new Uint8Array(1216).fill(255)) }]
        : undefined
    expect(await pollWith(alter)).toEqual(Array(4).fill('Ben false-complaint'))
  })
})
