import { BreakoutPlan, Roster } from '@sotto/client/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { patchGetter } from '../patch.ts'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { inviteFrom, memberOf, Simulation } from '../simulation/simulation.ts'
import { watchKeys } from './eavesdropper.ts'
import { admit, gapsIn, intercept, openRooms, packetsOf, plaintextSimulation, settle } from './helpers.ts'

describe('a member with every frame and all of their own keys', () => {
  test('recovers their own room, and nothing of another, nor of a room before they entered or after they left', async () => {
    const sim = new Simulation()
    const recoveredBy = watchKeys(sim)
    const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
    const { host } = ada.participant
    /** Ben's takings from the next moments are worked out at the end, when he has all the keys that he will get. */
    const spans = []
    const record = async () => {
      spans.push({ from: sim.scheduler.now, to: sim.scheduler.now + 400 })
      await sim.run(400)
    }
    await openRooms(sim, ada, [ben, cleo], [dev])
    await record()
    host.move(memberOf(ben), 2)
    await settle(sim, ada)
    await record()
    host.speakToAll(true)
    await settle(sim, ada)
    await record()
    host.closeRooms()
    await settle(sim, ada)
    await record()
    expect(spans.map((span) => recoveredBy(ben, span).join(' '))).toEqual([
      'Ben Cleo',
      'Ben Dev',
      'Ada Ben Dev',
      'Ada Ben Cleo Dev',
    ])
  })

  test('recovers nothing from before they were admitted, and the others have no gap', async () => {
    const sim = new Simulation()
    const recoveredBy = watchKeys(sim)
    const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
    const [admittedAt, heardBefore] = [sim.scheduler.now, ben.heard.length]
    const cleo = sim.guest('Cleo', inviteFrom(ada))
    await admit(sim, ada, cleo)
    await sim.run(400)
    expect(cleo.participant.view.epoch).toBe(1)
    expect([
      recoveredBy(cleo, { to: admittedAt }),
      recoveredBy(cleo, { from: admittedAt }).slice(0, 2),
    ]).toEqual([[], ['Ada', 'Ben']])
    expect(gapsIn(ben, 'Ada', heardBefore)).toBe(0)
  })

  test('gets no other room’s key if the server gives them the seat number of someone in it', async () => {
    const sim = new Simulation()
    const recoveredBy = watchKeys(sim)
    const [ada, ben, cleo, eve] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Eve'])
    await openRooms(sim, ada, [ben, cleo])
    const bensSeat = 2
    let evesSeat
    const asBens = (message) => [
      (evesSeat ??= message.seat) === message.seat ? { ...message, seat: bensSeat } : message,
    ]
    const asEves = (message) => [message.seat === bensSeat ? { ...message, seat: evesSeat } : message]
    intercept(ada, {
      'down member-arrived': (message) => [{ type: 'member-left', seat: bensSeat }, ...asBens(message)],
      'down member-knock': asBens,
      'up knock-request': asEves,
      'up welcome': asEves,
      'up epoch-keys': asEves,
      'up mask-piece': () => [],
    })
    const from = sim.scheduler.now
    sim.reload(eve, inviteFrom(ada))
    await sim.run(3000)
    expect(recoveredBy(eve, { from })).toEqual(['Ada'])
  })

  test('gets no key to the room that a closed plan has for them, while the server delays the closing', async () => {
    const sim = new Simulation()
    const recoveredBy = watchKeys(sim)
    const [ada, ben, cleo, eve] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Eve'])
    await openRooms(sim, ada, [ben, cleo])
    intercept(ada, { 'down snapshot-request': () => [] })
    ada.participant.host.closeRooms()
    ada.participant.host.move(memberOf(eve), 1)
    const from = sim.scheduler.now
    sim.reload(eve, inviteFrom(ada))
    await sim.run(2500)
    expect(recoveredBy(eve, { from })).toEqual(['Ada'])
  })
})

test.each(['holds back', 'refuses'])(
  'a server that %s a newcomer’s first masks cannot tell whether a move is for them',
  async (cheat) => {
    async function sentAfterMoving(who) {
      const sim = plaintextSimulation()
      const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
      await openRooms(sim, ada, [ben], [])
      const withheld = []
      const withhold = (applied) => (applied.kind === 'rooms' ? (withheld.push(applied), []) : [applied])
      intercept(
        ada,
        cheat === 'refuses' ? { 'down masks-applied': withhold } : { 'down mask-piece-ack': () => [] },
      )
      const cleo = sim.guest('Cleo', inviteFrom(ada))
      await sim.until(() => ada.participant.view.host.waiting.length > 0)
      ada.participant.host.admitAll()
      await sim.run(3000)
      const from = sim.traffic.length
      ada.participant.host.move(memberOf({ ben, cleo }[who]), 2)
      const refusals = () =>
        withheld.splice(0).map((applied) => ({ ...applied, type: 'masks-refused', reason: 'memory' }))
      if (cheat === 'refuses') intercept(ada, { 'down heartbeat': (heartbeat) => [heartbeat, ...refusals()] })
      await sim.run(3000)
      const sent = sim.traffic
        .slice(from)
        .filter(({ actor, direction }) => actor === ada && direction === 'up')
      return sent.map(kindOf).filter((kind) => kind !== 'up frame')
    }
    expect(await sentAfterMoving('cleo')).toEqual(await sentAfterMoving('ben'))
  },
)

test('the keys change every five minutes, with no gap and no warning @long', async () => {
  const sim = plaintextSimulation()
  const [, ben] = await sim.meeting(['Ada', 'Ben'], { sampleRate: 8000 })
  const [{ securityCode }, heardBefore] = [ben.participant.view, ben.heard.length]
  const warnings = []
  ben.participant.subscribe(() => warnings.push(ben.participant.view.changingKeys))
  await sim.run(290_000)
  expect(ben.participant.view.securityCode).toBe(securityCode)
  await sim.until(() => ben.participant.view.securityCode !== securityCode, 15_000)
  await sim.run(500)
  expect([gapsIn(ben, 'Ada', heardBefore), warnings.includes(true)]).toEqual([0, false])
})

test('a stalled socket silences nobody in a meeting with no rooms', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const heardBefore = [ada, ben].map(({ heard }) => heard.length)
  const { tamper } = ben.network
  ben.network.tamper = ({ channel, bytes }) => (channel === 'media' ? [bytes] : [])
  await sim.run(4000)
  ben.network.tamper = tamper
  await sim.run(1000)
  expect([gapsIn(ada, 'Ben', heardBefore[0]), gapsIn(ben, 'Ada', heardBefore[1])]).toEqual([0, 0])
})

describe('room masks that are dealt in advance', () => {
  const commitsOf = (sim, ada) =>
    packetsOf(sim, ada, 'up masks-commit')
      .map(messageIn)
      .filter(({ kind }) => kind === 'rooms')

  test('let a move take effect within 2 s on a slow uplink, and each set serves once', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli', 'Fay'])
    ada.network.uplinkMbits = 1.5
    await openRooms(sim, ada, [ben], [], [])
    for (const room of [1, 0, 1]) {
      await sim.run(12_000)
      ada.participant.host.move(memberOf(cleo), room)
      expect(await sim.until(() => ben.heard.at(-1).voices.includes('Cleo') === (room === 1))).toBeLessThan(
        2000,
      )
    }
    const commits = commitsOf(sim, ada)
    expect(new Set(commits.map(({ version }) => version)).size).toBe(4)
    // Every seat has a shift, and those who stay where they are get new ones too.
    expect(commits.map(({ shifts }) => shifts.length)).toEqual([6, 6, 6, 6])
    expect(
      new Set(commits.map(({ shifts }) => shifts.subarray(3).join() + shifts.subarray(0, 2).join())).size,
    ).toBeGreaterThan(1)
  })

  test('the host is told how long a slow upload will take', async () => {
    const sim = plaintextSimulation()
    const [ada, ben] = await sim.meeting('ABCDEFGHIJKL'.split(''))
    const { host } = ada.participant
    ada.network.uplinkMbits = 1.5
    host.move(memberOf(ben), host.addRoom())
    host.openRooms()
    await sim.run(2000)
    const promised = host.view.rooms.uploadSeconds
    const took = (await sim.until(() => host.view.rooms.progress === 1, 60_000)) / 1000
    expect(promised).toBeGreaterThan(1)
    expect(Math.abs(promised - took)).toBeLessThan(1.5)
  })

  test('a move takes effect among orders that come five times a second', async () => {
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    await openRooms(sim, ada, [], [])
    ada.participant.host.move(memberOf(ben), 1)
    for (let order = 0; order < 25; order++) {
      ada.participant.host.move(memberOf(cleo), 2 * (order % 2))
      await sim.run(200)
    }
    expect(ada.participant.view.people[1].room).toBe(1)
  })

  test.each([
    ['move', (host, member) => host.move(member, 1), ({ room }) => room === 1],
    ['mute', (host, member) => host.mute(member), ({ silenced }) => silenced],
  ])('a %s takes effect although later orders keep coming', async (kind, order, isDone) => {
    const sim = plaintextSimulation()
    const [ada, ...guests] = await sim.meeting('ABCDEFGHIJKL'.split(''))
    await openRooms(sim, ada, [])
    ada.network.uplinkMbits = 1.5
    // Each upload takes longer than the time between two orders.
    for (const guest of guests) {
      order(ada.participant.host, memberOf(guest))
      await sim.run(kind === 'move' ? 2000 : 700)
    }
    expect(ada.participant.view.people.slice(1, 4).map(isDone)).toEqual([true, true, true])
  })
})

test('a breakout room takes 251 people, and the next is refused with the limit', () => {
  const present = Array.from({ length: 252 }, () => ({ record: { room: 0 } }))
  const roster = { present, absent: [], requireSeated: (member) => present[member] }
  const plan = new BreakoutPlan({ names: ['Caucus'], open: true }, roster)
  for (let member = 0; member < 251; member++) plan.assign(member, 1)
  expect(() => plan.assign(251, 1)).toThrow('at most 251 people')
  expect(() => plan.shuffle(true)).toThrow('at most 251 people')
})

test('a main room with too many senders is unsealed and says so, and a breakout room stays sealed', async () => {
  const sim = new Simulation()
  const recoveredBy = watchKeys(sim)
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  await openRooms(sim, ada, [cleo, dev])
  onTestFinished(patchGetter(Roster.prototype, 'speakerCount', () => 252))
  await sim.until(() => ben.participant.view.unsealed, 20_000)
  await sim.run(1000)
  const from = sim.scheduler.now
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada', Cleo: 'Dev', Dev: 'Cleo' })
  expect(cleo.participant.view.unsealed).toBe(false)
  expect([ben, cleo].map((actor) => recoveredBy(actor, { from }).join(' '))).toEqual([
    'Ada Ben',
    'Ada Ben Cleo Dev',
  ])
})
