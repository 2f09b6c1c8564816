// Each cheat is played by an altered client or server in a whole meeting, against unaltered others.
import { randomBytes } from '@noble/curves/utils.js'
import { verifyRecord } from '@sotto/client'
import {
  ballotOfBits,
  digestsOf,
  PollJobs,
  PollParticipant,
  nextStage,
  pollIdOf,
  Roster,
  sealBox,
  unpackStates,
  deriveKey,
} from '@sotto/client/testing'
import { encodeMessage, Signer } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { kindOf } from '../../simulation/packets.ts'
import { inviteFrom } from '../../simulation/simulation.ts'
import { intercept, patchForTest } from '../helpers.ts'
import { alterPosts, begin, close, FIVE, isOver, meeting, MOTION, pollOf, watchPosts } from './helpers.ts'

const FOUR = FIVE.slice(0, 4)

/** Everyone whom a poll's view names, and for what. */
const namedIn = ({ roll, trustees }) =>
  [...roll, ...trustees].flatMap(({ name, leftOut, fault }) =>
    (leftOut ?? fault) ? `${name} ${leftOut ?? fault}` : [],
  )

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

test('a host, a server and two of five trustees cannot have two sets opened that differ by one ballot', async () => {
  const [sim, actors] = await meeting([...FIVE, 'Fay'])
  const invite = inviteFrom(actors[0])
  const { posts } = watchPosts()
  // Ada and Ben cheat. The server shows Cleo and Dev all the ballots, and Eli all but Fay's.
  const [ada, ben, cleo, dev, eli] = actors
  const polls = new Map()
  const views = new Map([
    [cleo, 'all'],
    [dev, 'all'],
    [eli, 'fewer'],
  ])
  patchForTest(PollParticipant.prototype, 'begin', function (start, notice) {
    const roles = start(notice)
    polls.set(roles.trustee, { poll: this, ...roles })
    return roles
  })
  const signers = new Map()
  alterPosts((post, { signer }) => {
    signers.set(post.type === 'vouch' ? post.index : post.type, signer)
    return post.type === 'list' ? [] : undefined
  })
  await begin(sim, actors, [0, 0, 0, 1, 1, 1])
  const { poll, transcript } = polls.get(0)
  const hideFrom = (actor) =>
    intercept(actor, {
      'down board-page': (page) => [
        {
          ...page,
          posts: page.posts.map((sealed) => {
            const post = poll.channel.open(sealed)
            const isFays = post.type === 'ballot' && post.index === 5
            const hasFays = post.ballots && post.ballots[5] !== null
            const hidden = views.get(actor) === 'fewer' ? isFays || hasFays : hasFays === false
            return hidden ? { ...sealed, body: Uint8Array.of(0) } : sealed
          }),
        },
      ],
    })
  for (const actor of views.keys()) hideFrom(actor)
  ada.participant.host.closePoll()
  await sim.until(() => transcript.handedIn.every(Boolean))

  const leader = signers.get('notice')
  const announce = (content) => poll.post({ ...content, on: transcript.id, key: leader.publicKey }, leader)
  const stages = []
  for (const ballots of [transcript.handedIn, transcript.handedIn.with(5, null)]) {
    // Even if the server gets every trustee's report on both lists, which it can by showing them in turn.
    const listStage = nextStage('ballots', transcript.open.terms.stage, ballots)
    const reports = [0, 1, 2, 3, 4].map((index) =>
      poll.post({ type: 'report', index, on: listStage, body: new Uint8Array() }, signers.get(index)),
    )
    announce({ type: 'set', ballots: digestsOf(ballots), reports: digestsOf(reports) })
    stages.push(nextStage('reports', listStage, reports))
    for (const index of [0, 1])
      poll.post({ type: 'approval', index, on: stages.at(-1), body: new Uint8Array() }, signers.get(index))
  }
  await sim.until(() => isOver(cleo) || unpackStates(eli.participant.guestRecord.polls)[0].trustee.approved)
  await sim.run(2000)
  // Nor does it help to make Eli reload, and then show him the set that the others approved.
  views.set(eli, 'all')
  sim.reload(eli, invite)
  await sim.until(() => isOver(eli))

  const authors = (type, stage) =>
    [
      ...new Set(
        posts
          .filter((post) => post.type === type && post.index > 1 && String(post.on) === String(stage))
          .map(({ index }) => index),
      ),
    ].sort((a, b) => a - b)
  expect(stages.map((stage) => authors('approval', stage))).toEqual([[2, 3], [4]])
  expect(stages.map((stage) => authors('turnout', stage))).toEqual([[2, 3], []])
  expect(stages.map((stage) => authors('totals', stage))).toEqual([[2, 3], []])
  expect(pollOf(ben).tally.counts).toEqual([3, 3, 0])
})
