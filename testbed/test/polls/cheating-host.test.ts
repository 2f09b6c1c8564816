import { randomBytes } from '@noble/curves/utils.js'
import { pollIdOf, Roster, unpackStates } from '@sotto/client/testing'
import { encodeMessage, Signer } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { kindOf } from '../../simulation/packets.ts'
import { inviteFrom } from '../../simulation/simulation.ts'
import { intercept, patchForTest } from '../helpers.ts'
import {
  alterPosts,
  begin,
  close,
  FIVE,
  FOUR,
  isOver,
  meeting,
  MOTION,
  namedIn,
  pollOf,
  watchPosts,
} from './helpers.ts'

describe('a host who cheats', () => {
  /** The host lists keys of its own for these members, and vouches with them. */
  function swapKeys(members) {
    const own = new Map(members.map((member) => [member, new Signer(randomBytes(32))]))
    const undo = patchForTest(Roster.prototype, 'requireSeated', (require, member) => {
      const seated = require(member)
      const signingKey = own.has(member) && Buffer.from(own.get(member).publicKey).toString('hex')
      return signingKey ? { ...seated, record: { ...seated.record, signingKey } } : seated
    })
    alterPosts((post, { poll }) => {
      if (post.type !== 'notice') return
      const { notice, id } = poll.roles.transcript
      for (const [index, { member }] of notice.trustees.entries())
        if (own.has(member))
          poll.post(
            { type: 'vouch', index, on: id, body: new Uint8Array() },
            own.get(member),
            notice.roll.map(() => randomBytes(1216)),
          )
    })
    return undo
  }
  const PLAN = { question: MOTION, voters: [1, 5, 6], trustees: [2, 3, 4] }
  const SIX = [...FIVE, 'Fay']

  async function voteAndClose(sim, actors) {
    const voters = [actors[0], actors[4], actors[5]]
    for (const { participant } of voters) {
      const stop = participant.subscribe(
        () => participant.view.polls[0]?.stage === 'keys' && (stop(), participant.vote(0)),
      )
    }
    actors[0].participant.host.startPoll(PLAN)
    actors[0].participant.host.closePoll()
    await sim.run(6000)
  }

  /** Makes the server say that each post came from a seat of its own. */
  const forgeSeats = (actor, keep = () => true) => {
    let seat = 100
    intercept(actor, {
      'down board-page': (page) => [
        {
          ...page,
          posts: page.posts.map((post) =>
            keep(post) ? { ...post, seat: seat++ } : { ...post, body: Uint8Array.of(0) },
          ),
        },
      ],
    })
  }

  test('by swapping the trustees’ keys is exposed by them, even from several seats, and no ballot leaves', async () => {
    const [sim, actors] = await meeting(SIX)
    const { count } = watchPosts()
    swapKeys([2, 3, 4])
    for (const actor of actors) forgeSeats(actor)
    await voteAndClose(sim, actors)
    expect(count('ballot')).toBe(0)
    for (const actor of actors)
      expect(pollOf(actor).failure).toMatchObject({
        reason: 'objection',
        message: expect.stringContaining('a key that is not theirs'),
      })
  })

  test('by closing the board and opening it again is not rid of an objection', async () => {
    const [sim, actors] = await meeting(SIX)
    const { count } = watchPosts()
    swapKeys([2, 3, 4])
    let allow
    intercept(actors[0], { 'up board-allow': (message) => [(allow = message)] })
    // The voters' first reads come late, when the objections have been wiped.
    for (const actor of actors.slice(4)) intercept(actor, { 'down snapshot': () => [] })
    actors[0].participant.host.startPoll(PLAN)
    await sim.until(() => actors.slice(1, 4).every(isOver))
    const open = (board) => actors[0].network.inject('socket', encodeMessage({ ...allow, board }))
    for (const other of [1, 2]) open(new Uint8Array(16).fill(other))
    await sim.run(600)
    open(allow.board)
    const since = sim.traffic.length
    await sim.run(1500)
    const writers = sim.traffic.slice(since).filter((packet) => kindOf(packet) === 'up board-write')
    expect(writers.map(({ actor }) => actor.name)).toEqual(expect.arrayContaining(['Ben', 'Cleo', 'Dev']))
    expect(count('ballot')).toBe(0)
  })

  test('by hiding a voter’s ballot and the set after a reload gets no blank in its place', async () => {
    const [sim, actors] = await meeting(FOUR)
    const invite = inviteFrom(actors[0])
    let channel
    alterPosts((post, { poll }) => ((channel = poll.channel), post.type === 'approval' ? [] : undefined))
    const { posts } = watchPosts()
    await begin(sim, actors, [0, 0, 1, 1], { trustees: [1, 2, 3] })
    actors[0].participant.host.closePoll()
    await sim.until(() => !unpackStates(actors[3].participant.guestRecord.polls)[0].votes)
    const hide = (post) =>
      ['ballot', 'list', 'set'].includes(channel.open(post).type) ? { ...post, body: Uint8Array.of(0) } : post
    intercept(actors[3], { 'down board-page': (page) => [{ ...page, posts: page.posts.map(hide) }] })
    sim.reload(actors[3], invite)
    await sim.run(5000)
    expect(pollOf(actors[3]).stage).toBe('collecting')
    expect(posts.filter(({ type, index }) => type === 'ballot' && index === 3).length).toBe(1)
  })

  test('by swapping keys gets no ballot even if nobody objects, since its vouches come from one seat', async () => {
    const [sim, actors] = await meeting(SIX)
    const { count } = watchPosts()
    swapKeys([2, 3, 4])
    for (const actor of actors.slice(1, 4)) intercept(actor, { 'up board-write': () => [] })
    await voteAndClose(sim, actors)
    expect(count('ballot')).toBe(0)
    expect(pollOf(actors[4]).mine.problem).toContain('stays on this device')
  })

  test('together with the server is caught by the code, which no real trustee has as its own', async () => {
    const [sim, actors] = await meeting(SIX)
    const [ada, ben, cleo, dev, eli, fay] = actors
    const { host } = ada.participant
    // The real trustees are shown an honest poll, and the voters another that looks the same.
    const hide = (some) =>
      some.forEach((actor) => intercept(actor, { 'down snapshot': () => [], 'down board-page': () => [] }))
    hide([eli, fay])
    host.startPoll(PLAN)
    await sim.until(() => [ben, cleo, dev].every((actor) => pollOf(actor)?.code))
    hide([ben, cleo, dev])
    for (const actor of [ada, eli, fay]) forgeSeats(actor)
    swapKeys([2, 3, 4])
    host.cancelPoll()
    host.startPoll(PLAN)
    await sim.until(() => pollOf(eli)?.stage === 'voting')

    const shown = ({ question, roll, trustees }) => [
      question,
      ...[...roll, ...trustees].map(({ name }) => name),
    ]
    expect(shown(pollOf(eli))).toEqual(shown(pollOf(ben)))
    for (const teller of [ben, cleo, dev]) {
      expect(
        pollOf(teller)
          .trustees.filter(({ me }) => me)
          .map(({ name }) => name),
      ).toEqual([teller.name])
      expect(pollOf(teller).code).toBe(pollOf(ben).code)
      expect(pollOf(teller).code).not.toBe(pollOf(eli).code)
    }
  })

  test('by posting a second notice on the board changes nobody’s poll', async () => {
    const [sim, actors] = await meeting(FOUR)
    alterPosts((post, { poll }) => {
      if (post.type !== 'notice') return undefined
      const other = {
        ...poll.roles.transcript.notice,
        question: { kind: 'motion', text: 'Shall we reject it?' },
      }
      expect(pollIdOf(other)).not.toEqual(poll.state.id)
      return [{ attachments: poll.channel.sealNotice(other) }, {}]
    })
    await begin(sim, actors, [0, 0, 1, 0])
    await close(sim, actors)
    for (const actor of actors)
      expect(pollOf(actor)).toMatchObject({ question: MOTION, tally: { counts: [3, 1, 0] } })
  })

  test('by showing two polls at once shows both to everyone, and a ballot counts only in its own', async () => {
    const [sim, actors] = await meeting(FOUR)
    await begin(sim, actors, [0, 0, 1, 0])
    const undo = alterPosts((post) => (post.type === 'abandoned' ? [] : undefined))
    actors[0].participant.host.cancelPoll()
    undo()
    await begin(sim, actors, [1, 1, 1, 0])
    await close(sim, actors)
    for (const { participant } of actors.slice(1))
      expect(participant.view.polls.map(({ tally }) => tally?.counts)).toEqual([undefined, [1, 3, 0]])
  })

  test('by leaving a ballot off its list gets no report, and so no result', async () => {
    const [sim, actors] = await meeting()
    const { count } = watchPosts()
    alterPosts((post) => (post.type === 'list' ? [{ ballots: post.ballots.with(4, null) }] : undefined))
    await begin(sim, actors, [0, 0, 0, 1, 1])
    actors[0].participant.host.closePoll()
    await sim.run(8000)
    expect([count('ballot'), count('report'), count('turnout')]).toEqual([5, 0, 0])
  })

  test('by keeping a ballot off the board has everyone told, its voter too', async () => {
    const [sim, actors] = await meeting()
    intercept(actors[0], { 'up board-allow': (allow) => [allow.seat === 5 ? { ...allow, bytes: 0 } : allow] })
    await begin(sim, actors, [0, 0, 0, 1, 1], { trustees: [1, 2, 3] })
    await close(sim, actors)
    expect(actors.map((actor) => namedIn(pollOf(actor)).join())).toEqual(Array(5).fill('Eli missing'))
    expect(pollOf(actors[4]).mine).toMatchObject({
      counted: false,
      problem: expect.stringContaining('no ballot reached'),
    })
  })

  test('by cancelling once the trustees have approved does not keep the result from anyone', async () => {
    const [sim, actors] = await meeting(FOUR)
    let cancel
    alterPosts((post, { poll, signer }) => {
      if (post.type === 'set')
        cancel = () =>
          poll.post({ type: 'abandoned', reason: 'cancelled', on: post.on, key: post.key }, signer)
      if (post.type === 'turnout') cancel()
    })
    await begin(sim, actors, [0, 0, 1, 0])
    await close(sim, actors)
    await sim.until(() => actors.every((actor) => pollOf(actor).tally))
    expect(actors.map((actor) => pollOf(actor).tally.counts.join())).toEqual(Array(4).fill('3,1,0'))
  })
})
