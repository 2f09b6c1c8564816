import { verifyRecord } from '@sotto/client'
import { Leader, unpackStates } from '@sotto/client/testing'
import { encodeMessage } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { encodingsOf } from '../../encodings.ts'
import { kindOf, messageIn, readableTraffic } from '../../simulation/packets.ts'
import { SimulatedCluster } from '../../simulation/simulated-cluster.ts'
import { inviteFrom, memberOf, Simulation } from '../../simulation/simulation.ts'
import { appoint, intercept, patchForTest, unplug } from '../helpers.ts'
import { alterPosts, begin, close, FIVE, isOver, meeting, MOTION, pollOf, watchPosts } from './helpers.ts'

test('everyone gets the same result and the same record, and earlier results are kept @long', async () => {
  const [sim, actors] = await meeting()
  await begin(sim, actors, [0, 1, 0, undefined, 2])
  actors[1].participant.vote(0)
  await sim.until(() => pollOf(actors[0]).progress.voted === 4)
  expect(pollOf(actors[1]).progress).toBeUndefined()
  expect(await close(sim, actors)).toMatchObject({
    tally: { ballots: 5, voted: 4, weight: 4, counts: [3, 0, 1] },
    verdict: { outcome: 'carried', base: 3, needed: 2 },
  })

  const question = { kind: 'number', text: 'How much?', min: 0, max: 1000, step: 100 }
  await begin(sim, actors, [100, 200, 400], { question, weights: new Map([[4, 500_000_000]]) })
  expect(() => actors[1].participant.vote(1100)).toThrow('from 0 to 1000')
  expect(() => actors[1].participant.vote(250)).toThrow('steps of 100')
  expect((await close(sim, actors)).tally).toMatchObject({ averages: [700 / 3], precision: 0, sum: 700 })

  await begin(sim, actors, [2.5, -5, 1 / 3], {
    question: { kind: 'number', text: 'What rise?', min: -5, max: 20 },
  })
  const { tally } = await close(sim, actors)
  expect(Math.abs(tally.averages[0] - (1 / 3 - 2.5) / 3)).toBeLessThanOrEqual(tally.precision)
  expect(tally.precision).toBeLessThan(1e-9)

  const records = actors[0].participant.view.polls.map(({ record }) => record)
  expect(new Set(records).size).toBe(3)
  for (const { participant } of actors) {
    expect(participant.view.polls.map(({ record }) => record)).toEqual(records)
    expect(participant.view.polls.map(({ mine }) => mine.counted)).toEqual([true, true, true])
    expect(() => participant.vote(0)).toThrow('closed')
    // Nothing is left by which a device could show how it voted, or open anyone's share.
    expect(participant.view.polls.map(({ mine }) => mine.vote)).toEqual([undefined, undefined, undefined])
    const states = unpackStates((participant.hostRecord ?? participant.guestRecord).polls)
    expect(states.map(({ votes, trustee }) => [votes, trustee])).toEqual([
      [undefined, undefined],
      [undefined, undefined],
    ])
  }
  const checked = await verifyRecord(records[0])
  const own = actors[3].participant.view.polls[0]
  expect(checked.roll[own.mine.ballots[0].index].fingerprint).toBe(own.roll[3].fingerprint)
  expect(checked.code).toBe(own.code)
})

test('a holder splits their proxies, and an election ends in a tie', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 3))
  const question = { kind: 'election', text: 'Officers', options: ['A', 'B', 'C', 'D'], seats: 2 }
  const proxies = [
    { name: 'Pat', holder: 2 },
    { name: 'Quinn', holder: 2, weight: 2 },
  ]
  await begin(sim, actors, [[0, 1], [0], [3]], { question, proxies })
  actors[1].participant.vote([2, 0], 1)
  actors[1].participant.vote([], 2)
  expect(() => actors[0].participant.vote([0, 1, 2])).toThrow('at most 2')
  expect(() => actors[0].participant.vote([0, 0])).toThrow('at most once')
  const { tally, verdict, roll } = await close(sim, actors)
  expect(tally).toEqual({ ballots: 5, voted: 5, weight: 6, counts: [3, 1, 1, 1] })
  expect(verdict).toEqual({ present: 6, elected: [0], tied: [1, 2, 3] })
  expect(roll[4]).toMatchObject({ name: 'Quinn', heldBy: 'Ben' })
})

test('the votes stay shut unless three people voted, however many ballots they cast', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 4))
  const { count } = watchPosts()
  await begin(sim, actors, [0, 1], {
    proxies: [
      { name: 'Pat', holder: 1 },
      { name: 'Quinn', holder: 1 },
    ],
  })
  expect((await close(sim, actors)).failure.reason).toBe('too-few-votes')
  expect([count('turnout'), count('totals')]).toEqual([4, 0])
})

test('a show of hands is seen at once by everyone, and has a record', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 3))
  const hands = (actor) => pollOf(actor).roll.map(({ hand }) => hand)
  await begin(sim, actors, [1, 0], {
    showOfHands: true,
    proxies: [{ name: 'Pat', holder: 2 }],
    rule: { fraction: [2, 3] },
  })
  await sim.until(() => hands(actors[2]).join() === '1,0,,0', 1500)
  const poll = await close(sim, actors)
  expect(poll).toMatchObject({ trustees: [], tally: { counts: [2, 1, 0] }, verdict: { outcome: 'carried' } })
  expect((await verifyRecord(poll.record)).roll.map(({ hand }) => hand)).toEqual([1, 0, undefined, 0])
})

test.each([
  ['a secret ballot', {}, { kind: 'election', seats: 32, length: 32 }, [undefined, [31], [], [0, 1, 2]]],
  ['a show of hands', { showOfHands: true }, { kind: 'choice', length: 16 }, [undefined, 15]],
])(
  'in %s the server sees the same whatever is asked, whoever votes and however',
  async (_, plan, { length, ...shape }, votes) => {
    async function trafficOf(question, cast, weight) {
      const [sim, actors] = await meeting(FIVE.slice(0, 4))
      await begin(sim, actors, cast, { ...plan, question, weights: new Map([[2, weight]]) })
      await sim.run(1500)
      expect((await close(sim, actors)).tally.voted).toBe(cast.filter((vote) => vote !== undefined).length)
      const all = Buffer.concat(sim.traffic.map(({ bytes }) => bytes))
      for (const text of [question.text, ...(question.options ?? [])])
        expect(encodingsOf(text).some((form) => all.includes(form))).toBe(false)
      return readableTraffic(sim.traffic)
    }
    const one = await trafficOf(MOTION, [0, 1, 2, 0], 1)
    const options = Array.from({ length }, (_, i) => `${i} ${'候'.repeat(57)}`)
    const other = await trafficOf({ ...shape, text: '誰'.repeat(200), options }, votes, 900_000_000)
    expect(one.filter((entry) => entry.includes('up board-write')).length).toBeGreaterThan(8)
    expect(other.find((entry, i) => entry !== one[i])).toBeUndefined()
  },
)

describe('a poll outlasts', () => {
  test('reloads of a voter, a trustee and the host, before and after the close', async () => {
    const [sim, actors] = await meeting(FIVE.slice(0, 4))
    const invite = inviteFrom(actors[0])
    await begin(sim, actors, [0, 0, 1, 2], { trustees: [1, 2, 3] })
    for (const i of [3, 2, 0]) sim.reload(actors[i], invite)
    await sim.until(() => actors.every((actor) => pollOf(actor)?.stage === 'voting'))
    expect(actors.map((actor) => pollOf(actor).mine.vote)).toEqual([0, 0, 1, 2])
    actors[0].participant.host.closePoll()
    await sim.until(() => unpackStates(actors[1].participant.guestRecord.polls)[0].trustee?.approved)
    sim.reload(actors[1], invite)
    await sim.until(() => actors.every(isOver))
    sim.reload(actors[3], invite)
    await sim.until(() => isOver(actors[3]))
    for (const actor of actors)
      expect(pollOf(actor)).toMatchObject({ tally: { counts: [2, 1, 1] }, mine: { counted: true } })
  })

  test('a host who is away for a minute, and a voter who reconnects again and again', async () => {
    const [sim, actors] = await meeting(FIVE.slice(0, 4))
    const invite = inviteFrom(actors[0])
    await begin(sim, actors, [0, 0, 1, 1], { trustees: [1, 2, 3] })
    const plugIn = unplug(actors[0])
    await sim.run(60_000)
    plugIn()
    // The reloaded host's first snapshots come before it has read the notice, and name no poll.
    intercept(actors[0], { 'down board-page': () => [] })
    sim.reload(actors[0], invite)
    await sim.run(3000)
    intercept(actors[0], {})
    actors[0].network.reset()
    for (let i = 0; i < 10; i++) {
      sim.reload(actors[3], invite)
      await sim.until(() => pollOf(actors[3])?.stage === 'voting')
    }
    expect((await close(sim, actors)).tally.counts).toEqual([2, 2, 0])
  })

  test('a leader whose choice of ballots is lost, and who then follows the next leader’s', async () => {
    const [sim, actors] = await meeting()
    await appoint(sim, actors[0], actors[1])
    await begin(sim, actors, [0, 0, 1, 1, 1])
    let plugIn
    const undo = alterPosts((post) => {
      if (post.type !== 'set') return undefined
      plugIn = unplug(actors[0])
      undo()
      return [{ reports: post.reports.with(4, null) }]
    })
    actors[0].participant.host.closePoll()
    await sim.until(() => actors.slice(1).every(isOver), 40_000)
    plugIn()
    await sim.until(() => isOver(actors[0]), 40_000)
    expect(pollOf(actors[0]).record).toBe(pollOf(actors[2]).record)
    expect(pollOf(actors[0]).tally.counts).toEqual([2, 3, 0])
  })

  test('a leader who has forgotten a voter, and gives their number to no newcomer', async () => {
    const [sim, actors] = await meeting(FIVE.slice(0, 4))
    const invite = inviteFrom(actors[0])
    await begin(sim, actors, [0, 0, 1], { trustees: [1, 2, 3] })
    await appoint(sim, actors[0], actors[1])
    actors.pop().participant.leave()
    patchForTest(Leader.prototype, 'receive', function (receive, message) {
      const known = message.type === 'leading' && this.roster.records.find(({ member }) => member === 4)
      if (known) known.member = 3
      return receive(message)
    })
    actors[0].participant.leave()
    await sim.until(() => actors[1].participant.host, 20_000)
    const fay = sim.guest('Fay', invite, { deaf: true })
    await sim.until(() => pollOf(fay)?.stage === 'voting')
    expect(memberOf(fay)).toBe(5)
  })

  test('a change of leader', async () => {
    const [sim, actors] = await meeting()
    await appoint(sim, actors[0], actors[1])
    await begin(sim, actors, [0, 0, 1, 1, 1])
    actors.shift().participant.leave()
    await sim.until(() => pollOf(actors[0]).progress?.voted === 4, 30_000)
    const poll = await close(sim, actors)
    expect(poll.tally.counts).toEqual([1, 3, 0])
    expect(poll.roll.map(({ name, leftOut }) => leftOut && name).filter(Boolean)).toEqual(['Ada'])
  })

  test('a restart of the server in the midst of the count', async () => {
    const [sim, actors] = await meeting(FIVE.slice(0, 3))
    await begin(sim, actors, [0, 0, 1])
    actors[0].participant.host.closePoll()
    await sim.until(() => pollOf(actors[0]).stage === 'opening')
    sim.restartServer()
    await sim.until(() => actors.every(isOver), 60_000)
    expect(actors.map((actor) => pollOf(actor).tally?.counts.join())).toEqual(['2,1,0', '2,1,0', '2,1,0'])
  })

  test.each(['up board-write', 'down board-written', 'down board-fetched', 'down board-page'])(
    'a connection that breaks at "%s"',
    async (kind) => {
      const [sim, actors] = await meeting(FIVE.slice(0, 3))
      await begin(sim, actors, [0, 0, 1])
      await sim.run(1500)
      for (const { network } of actors.slice(0, 2))
        network.tamper = (packet) => {
          if (kindOf(packet) !== kind) return [packet.bytes]
          network.tamper = ({ bytes }) => [bytes]
          network.reset()
          return []
        }
      expect((await close(sim, actors)).tally.counts).toEqual([2, 1, 0])
    },
  )
})

test('the chair sees who is awaited, and can wait for them or go on', async () => {
  const [sim, actors] = await meeting()
  const { host } = actors[0].participant
  await begin(sim, actors, [0, 0, 1, 1, 1], { trustees: [1, 2, 3] })
  const [plugIn] = [unplug(actors[3]), unplug(actors[4])]
  host.closePoll()
  host.closePoll()
  await sim.until(() => pollOf(actors[0]).progress.awaited.join() === 'Dev,Eli')
  expect(pollOf(actors[0]).progress.secondsLeft).toBeGreaterThan(10)
  host.waitForBallots()
  await sim.run(25_000)
  plugIn()
  await sim.until(() => pollOf(actors[0]).progress.awaited.join() === 'Eli', 60_000)
  host.countBallots()
  await sim.until(() => actors.slice(0, 4).every(isOver))
  expect(pollOf(actors[3]).tally.counts).toEqual([2, 2, 0])
  expect(pollOf(actors[1]).roll[4].leftOut).toBe('missing')
})

test('with too few trustees left there is no result, and a newcomer is told nothing of the poll', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 4))
  await begin(sim, actors, [0, 0, 1, 1], { trustees: [1, 2, 4] })
  actors.pop().participant.leave()
  expect((await close(sim, actors, 90_000)).failure.reason).toBe('too-few-trustees')
  await sim.run(4000)
  const fay = sim.guest('Fay', inviteFrom(actors[0]), { deaf: true })
  await sim.run(3000)
  expect(fay.participant.view).toMatchObject({ phase: 'joined', polls: [] })
})

test('a plan that cannot be met is refused, with the field and the reason', async () => {
  const [sim, actors] = await meeting()
  const start = (plan) => () => actors[0].participant.host.startPoll({ question: MOTION, ...plan })
  const ask = (question) => ({ question: { text: 'Which?', ...question } })
  const many = (length) => Array.from({ length }, (_, i) => `O${i}`)
  const cases = [
    [{ voters: [1, 2] }, 'from 3 to 512 voters'],
    [{ voters: [1, 2], proxies: [{ name: 'Pat', holder: 1 }] }, 'from 3 to 512 voters'],
    [{ trustees: [1, 2] }, 'from 3 to 8 tellers'],
    [{ trustees: [1, 2, 2] }, 'twice'],
    [{ voters: [1, 2, 99] }, 'no longer in the meeting'],
    [{ threshold: 2 }, 'From 3 to 5'],
    [{ weights: new Map([[2, 1.5]]) }, 'weight of Ben must be a whole number'],
    [{ weights: new Map([[1, 1e9]]) }, 'at most 1,000,000,000'],
    [{ proxies: [{ name: ' ', holder: 1 }] }, 'name of proxy 1 is blank'],
    [{ proxies: [1, 2].map((holder) => ({ name: 'Pat', holder })) }, 'two proxies for Pat'],
    [{ proxies: many(101).map((name) => ({ name, holder: 1 })) }, 'at most 100 proxies'],
    [{ rule: { fraction: [4, 3] } }, 'The fraction'],
    [{ rule: { quorum: 2.5 } }, 'The quorum'],
    [{ rule: { of: 'all' } }, 'rule of is not valid'],
    [ask({ kind: 'motion', text: ' ' }), 'The question is blank'],
    [ask({ kind: 'motion', text: 'x'.repeat(201) }), 'The question has 201 characters'],
    [ask({ kind: 'choice', options: ['A', 'x'.repeat(61)] }), 'Option 2 has 61 characters'],
    [ask({ kind: 'choice', options: many(17) }), 'from 2 to 16 options. There are 17'],
    [ask({ kind: 'choice', options: ['A', ' A'] }), 'Options 1 and 2 are the same'],
    [ask({ kind: 'election', options: many(33), seats: 1 }), 'from 2 to 32 candidates'],
    [ask({ kind: 'election', options: many(3), seats: 4 }), 'seats are a whole number from 1 to 3'],
    [ask({ kind: 'number', min: 3, max: 3 }), 'below the highest'],
    [ask({ kind: 'number', min: 0, max: 1, step: 0.3 }), 'exactly to the highest'],
    [ask({ kind: 'number', min: 0, max: 1e12, step: 0.1 }), 'step is too small'],
    [{ ...ask({ kind: 'number', min: 0, max: 1 }), showOfHands: true }, 'A show of hands is for'],
  ]
  for (const [plan, words] of cases) expect(start(plan)).toThrow(words)
  await begin(sim, actors, [])
  expect(start({})).toThrow('Close or cancel')
  actors[0].participant.host.cancelPoll()
  await begin(sim, actors, [])
  expect(actors[1].participant.view.polls.map(({ failure }) => failure?.reason)).toEqual([
    'cancelled',
    undefined,
  ])
})

test('a member cannot fill the board, or post what cites an attachment that is not there', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 4))
  await begin(sim, actors, [0, 0, 1], { voters: [1, 2, 3] })
  const { board } = sim.traffic.map(messageIn).find((message) => message?.type === 'board-read')
  const since = sim.traffic.length
  const posts = [
    { body: new Uint8Array(10), attachments: [new Uint8Array(32)] },
    ...Array.from({ length: 10 }, (_, i) => ({ body: new Uint8Array(3000).fill(i), attachments: [] })),
  ]
  for (const post of posts)
    actors[3].network.inject('socket', encodeMessage({ type: 'board-write', board, items: [], post }))
  await sim.run(200)
  const pages = sim.traffic
    .slice(since)
    .filter((packet) => packet.actor === actors[0] && kindOf(packet) === 'down board-page')
  expect(pages.flatMap((packet) => messageIn(packet).posts).map(({ body }) => body.length)).toEqual([3000])
  expect((await close(sim, actors)).tally.counts).toEqual([2, 1, 0])
})

test('a server with no memory for the ballots says so', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 3), { allMaskBytes: 60_000 })
  await begin(sim, actors, [0, 0, 1])
  await close(sim, actors)
  expect(actors.map((actor) => pollOf(actor).failure.reason)).toEqual(['no-memory', 'no-memory', 'no-memory'])
})

test('a server whose message limit is too low for a poll says so', async () => {
  const [, [ada]] = await meeting(['Ada'], { messageBytes: 65_536 })
  expect(() => ada.participant.host.startPoll({ question: MOTION })).toThrow(
    'at most 65,536 bytes in one message',
  )
})

test('under the lowest limit on messages a poll is slower, and nobody is disconnected', async () => {
  const [sim, actors] = await meeting(FIVE.slice(0, 3), { messagesPerSecond: 5 })
  await begin(sim, actors, [0, 0, 1], {
    proxies: Array.from({ length: 8 }, (_, i) => ({ name: `P${i}`, holder: 3 })),
  })
  expect((await close(sim, actors, 120_000)).tally.counts).toEqual([2, 9, 0])
  expect(sim.traffic.filter((packet) => kindOf(packet) === 'down closed')).toEqual([])
})

test('a server that drops most ballots gets no result', async () => {
  const [sim, actors] = await meeting()
  await begin(sim, actors, [0, 0, 0, 1, 2])
  for (const actor of actors.slice(2)) intercept(actor, { 'up board-write': () => [] })
  expect((await close(sim, actors)).failure.reason).toBe('too-few-ballots')
})

test('in a cluster, people can be on any node, and on one that joins during the poll', async () => {
  const sim = new Simulation()
  const cluster = new SimulatedCluster(sim, 3)
  const actors = [sim.host('Ada', { muteMasks: false }, undefined, { deaf: true })]
  await sim.until(() => actors[0].participant.view.phase === 'joined')
  actors[0].participant.host.setWaitingRoom(false)
  async function join(name, node) {
    cluster.entry = node
    actors.push(sim.guest(name, inviteFrom(actors[0]), { deaf: true }))
    await sim.until(() => actors.at(-1).participant.view.phase === 'joined')
  }
  for (const name of ['Ben', 'Cleo']) await join(name, 1)
  await begin(sim, actors, [0, 1, 1])
  await join('Dev', 2)
  await close(sim, actors)
  expect(actors.map((actor) => pollOf(actor).tally.counts.join())).toEqual(Array(4).fill('1,2,0'))
  expect(new Set(actors.map((actor) => cluster.whereIs(actor))).size).toBe(3)
})

test('a poll that begins in the instant of a trustee’s admission opens', async () => {
  const [sim, [ada, ben]] = await meeting(['Ada', 'Ben'])
  ada.participant.host.setWaitingRoom(true)
  const actors = [ada, ben, sim.guest('Cleo', inviteFrom(ada))]
  await sim.until(() => ada.participant.view.host.waiting.length > 0)
  ada.participant.host.admitAll()
  await begin(sim, actors, [0, 1, 0])
  expect(memberOf(actors[2])).toBe(3)
  expect((await close(sim, actors)).tally.counts).toEqual([2, 1, 0])
})
