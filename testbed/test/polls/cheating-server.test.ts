import { hash } from 'node:crypto'
import { digestsOf, nextStage, PollParticipant, unpackStates } from '@sotto/client/testing'
import { expect, test } from 'vitest'
import { inviteFrom } from '../../simulation/simulation.ts'
import { intercept, patchForTest } from '../helpers.ts'
import { alterPosts, begin, close, FIVE, FOUR, isOver, meeting, pollOf, watchPosts } from './helpers.ts'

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

test('a server that shows a voter their own ballot under a false signature does not stop them from posting it', async () => {
  const [sim, actors] = await meeting(FOUR)
  let forged
  alterPosts((post, { poll, attachments }) => {
    if (post.type === 'ballot' && post.index === 3)
      forged = (sealed) => ({
        ...sealed,
        attachments: attachments.map((item) => new Uint8Array(hash('sha256', item, 'buffer'))),
        body: poll.channel.seal({ ...post, attachments, signature: new Uint8Array(64) }),
      })
  })
  await begin(sim, actors, [0, 0, 1, 1], { trustees: [1, 2, 3] })
  // Dev's ballot is refused until he has been shown the copy, which a member has helped to seal.
  let isShown = false
  intercept(actors[3], {
    'up board-write': (write) => [isShown ? write : { ...write, items: [], post: undefined }],
    'down board-written': (answer) => [{ ...answer, accepted: answer.accepted && isShown }],
    'down board-page': (page) => {
      if (isShown || !forged || page.posts.length === 0) return [page]
      isShown = true
      return [{ ...page, posts: page.posts.with(0, forged(page.posts[0])) }]
    },
  })
  expect((await close(sim, actors)).tally).toMatchObject({ ballots: 4, counts: [2, 2, 0] })
  expect(isShown).toBe(true)
})
