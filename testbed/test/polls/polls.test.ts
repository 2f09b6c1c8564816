import { encodeMessage } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import { encodingsOf } from '../../encodings.ts'
import { kindOf, messageIn, type PacketKind, readableTraffic } from '../../simulation/packets.ts'
import { SimulatedCluster } from '../../simulation/simulated-cluster.ts'
import { type Actor, inviteFrom, memberOf, Simulation } from '../../simulation/simulation.ts'
import { appoint, intercept, plaintextSimulation } from '../helpers.ts'

const FIVE = ['Ada', 'Ben', 'Cleo', 'Dev', 'Eli']
const MOTION = { kind: 'motion', text: 'Shall we accept the offer?' }
const pollOf = ({ participant }: Actor) => participant.view.polls.at(-1)
const isOver = (actor: Actor) => ['result', 'failed'].includes(pollOf(actor)?.stage)

async function begin(sim: Simulation, actors: Actor[], votes, plan = {}) {
  const before = pollOf(actors[0])?.id
  actors[0].participant.host.startPoll({ question: MOTION, ...plan })
  await sim.until(() =>
    actors.every((actor) => pollOf(actor)?.stage === 'voting' && pollOf(actor).id !== before),
  )
  votes.forEach((vote, i) => vote !== undefined && actors[i].participant.vote(vote))
}

async function close(sim: Simulation, actors: Actor[]) {
  actors[0].participant.host.closePoll()
  await sim.until(() => actors.every(isOver), 60_000)
  return pollOf(actors[0])
}

async function meeting(limits) {
  const sim = plaintextSimulation({ limits })
  return [sim, await sim.meeting(FIVE)] as const
}

test('each kind of poll opens, plain or weighted, and earlier results are kept', async () => {
  const [sim, actors] = await meeting()
  const weights = new Map(actors.map((actor, i) => [memberOf(actor), [400_000_000, 7, 7, 599_999_985, 1][i]]))
  await begin(sim, actors, [0, 1, 0, undefined, 2])
  actors[1].participant.vote(0)
  expect((await close(sim, actors)).tally).toEqual({ ballots: 5, voted: 4, weight: 4, counts: [3, 0, 1] })

  await begin(sim, actors, [2, 0, 2, 1, 1], {
    question: { kind: 'choice', text: 'Where?', options: ['A', 'B', 'C'] },
    weights,
  })
  expect((await close(sim, actors)).tally.counts).toEqual([7, 599_999_986, 400_000_007])

  const question = { kind: 'number', text: 'What rise?', min: -5, max: 20 }
  await begin(sim, actors, [2.5, -5, undefined, 20, 7], {
    question,
    weights: new Map([[memberOf(actors[0]), 4]]),
  })
  expect(() => actors[1].participant.vote(21)).toThrow('from -5 to 20')
  const { tally } = await close(sim, actors)
  expect(Math.abs(tally.averages[0] - 32 / 7)).toBeLessThanOrEqual(tally.precision)
  expect(tally.precision).toBeLessThan(1e-6)

  await begin(sim, actors, [], { question })
  expect((await close(sim, actors)).tally).toEqual({ ballots: 5, voted: 0, weight: 0 })
  for (const { participant } of actors) {
    expect(participant.view.polls.map(({ tally, code }) => [tally, code])).toEqual(
      actors[0].participant.view.polls.map(({ tally, code }) => [tally, code]),
    )
    expect(participant.view.polls.map(({ mine }) => mine.counted)).toEqual([true, true, true, true])
    expect(() => participant.vote(0)).toThrow('closed')
  }
  expect(await sim.listen()).toMatchObject({ Ada: 'Ben Cleo Dev Eli' })
})

test('the server sees the same whatever is asked, whoever votes and however', async () => {
  async function recordOf(question, votes, weight) {
    const [sim, actors] = await meeting()
    await begin(sim, actors, votes, { question, weights: new Map([[2, weight]]) })
    const { tally } = await close(sim, actors)
    const all = Buffer.concat(
      sim.traffic.filter(({ channel }) => channel === 'socket').map(({ bytes }) => bytes),
    )
    for (const text of [question.text, ...(question.options ?? [])])
      expect(encodingsOf(text).some((form) => all.includes(form))).toBe(false)
    return { voted: tally.voted, traffic: readableTraffic(sim.traffic) }
  }
  const one = await recordOf(MOTION, [0, 1, 2, 0, 0], 1)
  const options = Array.from({ length: 16 }, (_, i) => `${i} ${'候'.repeat(57)}`)
  const other = await recordOf(
    { kind: 'choice', text: '誰'.repeat(200), options },
    [undefined, 15],
    900_000_000,
  )
  expect([one.voted, other.voted]).toEqual([5, 1])
  expect(one.traffic.filter((entry) => entry.includes('up ballot ')).length).toBe(5)
  expect(other.traffic.find((entry, i) => entry !== one.traffic[i])).toBeUndefined()
})

describe('when people leave', () => {
  test('three of five trustees still open the total, and a voter who reloaded votes again', async () => {
    const [sim, actors] = await meeting()
    await begin(sim, actors, [0, 0, 1, 1, 1])
    actors[4].participant.leave()
    sim.reload(actors[3], inviteFrom(actors[0]))
    await sim.until(() => pollOf(actors[3])?.stage === 'voting')
    actors[3].participant.vote(2)
    actors[2].network.reset()
    await sim.run(3000)
    const poll = await close(sim, actors.slice(0, 4))
    expect(poll.tally).toEqual({ ballots: 4, voted: 4, weight: 4, counts: [2, 1, 1] })
    expect(poll.trustees.map(({ present }) => present)).toEqual([true, true, true, false, false])
  })

  test('two of five trustees cannot open the total, and the poll can be run again', async () => {
    const sim = plaintextSimulation()
    const actors = await sim.meeting([...FIVE, 'Fay'])
    await begin(sim, actors, [0, 0, 1, 1, 1, 1])
    for (const { participant } of actors.splice(2, 3)) participant.leave()
    await sim.until(() => actors.every(isOver))
    expect(pollOf(actors[2]).failure.reason).toBe('too-few-trustees')
    await begin(sim, actors, [0, 1, 1])
    expect((await close(sim, actors)).tally.counts).toEqual([1, 2, 0])
  })

  test('a trustee’s broken connection during the opening loses nothing', async () => {
    const [sim, actors] = await meeting()
    await begin(sim, actors, [0, 0, 1, 1, 1], { threshold: 5 })
    intercept(actors[2], {
      'up ballot': () => {
        actors[2].network.tamper = ({ bytes }) => [bytes]
        actors[2].network.reset()
        return []
      },
    })
    expect((await close(sim, actors)).tally.counts).toEqual([2, 3, 0])
  })

  test.each<PacketKind>(['down member-poll-reply', 'up ballot-box-open', 'down ballot-box-total'])(
    'the host’s broken connection at "%s" loses nothing',
    async (kind) => {
      const [sim, actors] = await meeting()
      const { network } = actors[0]
      await begin(sim, actors, [0, 0, 1, 1, 1])
      network.tamper = (packet) => {
        if (kindOf(packet) !== kind) return [packet.bytes]
        network.tamper = ({ bytes }) => [bytes]
        network.reset()
        return []
      }
      expect((await close(sim, actors)).tally.counts).toEqual([2, 3, 0])
    },
  )

  test('a trustee’s broken connection while the key is being made loses nothing', async () => {
    const [sim, actors] = await meeting()
    let replies = 0
    intercept(actors[2], {
      'up poll-reply': (message) => (++replies === 2 ? (actors[2].network.reset(), []) : [message]),
    })
    await begin(sim, actors, [0, 0, 1, 1, 1])
    expect((await close(sim, actors)).tally.counts).toEqual([2, 3, 0])
  })

  test('a poll fails if its leader leaves, and the next leader can run another', async () => {
    const [sim, actors] = await meeting()
    await appoint(sim, actors[0], actors[1])
    await begin(sim, actors, [0, 0, 1, 1, 1])
    actors.shift().participant.leave()
    await sim.until(() => actors.every(isOver), 30_000)
    expect(pollOf(actors[3]).failure.reason).toBe('leader-changed')
    await begin(sim, actors, [0, 1, 1, 1])
    expect((await close(sim, actors)).tally.counts).toEqual([1, 3, 0])
  })
})

describe('a ballot is refused with the reason, and the others are counted', () => {
  const flipped = (message) => ({ ...message, body: message.body.with(0, message.body[0] ^ 1) })
  test.each([
    ['malformed', (message) => [{ ...message, body: message.body.slice(1) }], 'not a ciphertext'],
    ['malformed', (message) => [{ ...message, body: message.body.map(() => 0xff) }], 'not a ciphertext'],
    ['unsigned', (message) => [flipped(message)], 'not the ballot that its voter had signed'],
    ['unsigned', (message) => [{ ...message, voter: 7 }], 'not the ballot that its voter had signed'],
  ])('if it is %s', async (_, replace, words) => {
    const [sim, actors] = await meeting()
    await begin(sim, actors, [0, 0, 0, 0, 1])
    intercept(actors[4], { 'up ballot': replace })
    expect((await close(sim, actors)).tally).toMatchObject({ ballots: 4, counts: [4, 0, 0] })
    expect(pollOf(actors[4]).mine).toMatchObject({ counted: false, problem: expect.stringContaining(words) })
  })

  test('if it is a voter’s second, or late', async () => {
    const [sim, actors] = await meeting()
    await begin(sim, actors, [0, 0, 0, 1, 2])
    let held
    intercept(actors[3], { 'up ballot': (message) => [message, flipped(message)] })
    intercept(actors[4], { 'up ballot': (message) => ((held = message), []) })
    expect((await close(sim, actors)).tally).toMatchObject({ ballots: 4, counts: [3, 1, 0] })
    actors[4].network.tamper = ({ bytes }) => [bytes]
    actors[4].network.inject('socket', encodeMessage(held))
    await sim.run(100)
    const refusals = sim.traffic.filter((packet) => kindOf(packet) === 'down ballot-refused')
    expect(refusals.map((packet) => `${packet.actor.name} ${messageIn(packet).reason}`)).toEqual([
      'Dev second',
      'Eli late',
    ])
    expect(pollOf(actors[4]).mine.problem).toContain('after the ballot box had closed')
  })

  test('but a server that drops most of them gets no result', async () => {
    const [sim, actors] = await meeting()
    await begin(sim, actors, [0, 0, 0, 1, 2])
    for (const actor of actors.slice(2)) intercept(actor, { 'up ballot': () => [] })
    expect((await close(sim, actors)).failure.reason).toBe('too-few-ballots')
  })
})

test('a plan that cannot be met is refused with the reason', async () => {
  const [sim, actors] = await meeting()
  const start = (plan) => () => actors[0].participant.host.startPoll({ question: MOTION, ...plan })
  const cases = [
    [{ voters: [1, 2] }, 'from 3 to 512 voters'],
    [{ trustees: [1, 2] }, 'from 3 to 8 trustees'],
    [{ trustees: [1, 2, 2] }, 'twice'],
    [{ voters: [1, 2, 99] }, 'no longer in the meeting'],
    [{ threshold: 1 }, 'From 2 to 5'],
    [{ weights: new Map([[1, 0.5]]) }, 'whole number'],
    [{ weights: new Map([[1, 1e9]]) }, 'at most 1,000,000,000'],
    [{ question: { ...MOTION, text: ' ' } }, 'needs a question'],
    [{ question: { kind: 'choice', text: 'Which?', options: ['A', ' A'] } }, 'all different'],
    [{ question: { kind: 'number', text: 'How many?', min: 3, max: 3 } }, 'below the highest'],
  ]
  for (const [plan, words] of cases) expect(start(plan)).toThrow(words)
  await begin(sim, actors, [])
  expect(start({})).toThrow('Close or cancel')
  actors[0].participant.host.cancelPoll()
  await sim.until(() => pollOf(actors[1]).failure?.reason === 'cancelled')
})

test('a member cannot flood the leader, or fetch ballots unless a trustee', async () => {
  const [sim, actors] = await meeting()
  await begin(sim, actors, [0, 0, 0, 0, 1], { trustees: [1, 2, 3] })
  const since = sim.traffic.length
  actors[4].network.inject('socket', encodeMessage({ type: 'ballot-request', voters: [0] }))
  for (let i = 0; i < 20; i++)
    actors[4].network.inject('socket', encodeMessage({ type: 'poll-reply', body: new Uint8Array(100_000) }))
  await sim.run(200)
  expect(
    sim.traffic
      .slice(since)
      .filter((packet) => ['down member-poll-reply', 'down ballot'].includes(kindOf(packet))),
  ).toEqual([])
  expect((await close(sim, actors)).tally.counts).toEqual([4, 0, 0])
})

test('a server with no memory for the ballots says so', async () => {
  const sim = plaintextSimulation({ limits: { allMaskBytes: 100_000 } })
  const actors = await sim.meeting(FIVE, { muteMasks: false })
  await begin(sim, actors, [0, 0, 0, 0, 1])
  expect((await close(sim, actors)).failure.reason).toBe('no-memory')
})

test('a server whose message limit is too low for a poll’s key says so', async () => {
  const [, [ada]] = await meeting({ messageBytes: 65_536 })
  expect(() => ada.participant.host.startPoll({ question: MOTION })).toThrow(
    'at most 65,536 bytes in one message',
  )
})

test('in a cluster, voters and trustees can be on any node', async () => {
  const sim = new Simulation()
  const cluster = new SimulatedCluster(sim, 3)
  const actors = [sim.host('Ada', { muteMasks: false })]
  await sim.until(() => actors[0].participant.view.phase === 'joined')
  actors[0].participant.host.setWaitingRoom(false)
  for (const [i, name] of FIVE.slice(1).entries()) {
    cluster.entry = (i + 1) % 3
    actors.push(sim.guest(name, inviteFrom(actors[0]), { deaf: true }))
    await sim.until(() => actors.at(-1).participant.view.phase === 'joined')
  }
  await begin(sim, actors, [0, 1, 1, 2, 1], { threshold: 5 })
  expect((await close(sim, actors)).tally.counts).toEqual([1, 3, 1])
  expect(new Set(actors.map((actor) => cluster.whereIs(actor))).size).toBe(3)
})

test('a poll that begins in the instant of a trustee’s admission opens', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const actors = [ada, ben, sim.guest('Cleo', inviteFrom(ada))]
  await sim.until(() => ada.participant.view.host.waiting.length > 0)
  ada.participant.host.admitAll()
  await begin(sim, actors, [0, 1, 0], { threshold: 3 })
  expect((await close(sim, actors)).tally.counts).toEqual([2, 1, 0])
})
