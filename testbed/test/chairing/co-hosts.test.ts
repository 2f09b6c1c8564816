import { OrderOutbox } from '@sotto/client/testing'
import { expect, test } from 'vitest'
import { inviteFrom, memberOf } from '../../simulation/simulation.ts'
import {
  appoint,
  intercept,
  meetingWithCoHost,
  openRooms,
  patchForTest,
  plaintextSimulation,
  settle,
  takesOver,
} from '../helpers.ts'

test('a co-host admits into a room, mutes, moves and visits while the host leads', async () => {
  const { sim, invite, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  await openRooms(sim, ada, [], [])
  const dev = sim.guest('Dev', invite)
  await sim.until(() => ben.participant.view.chair.waiting.length === 1)
  const { chair } = ben.participant
  expect([ben.participant.host, cleo.participant.chair]).toEqual([undefined, undefined])
  chair.admit(chair.view.waiting[0].ticket, 2)
  chair.mute(memberOf(cleo))
  chair.move(memberOf(cleo), 2)
  await sim.until(() => dev.participant.view.sound === 'on')
  dev.participant.askForHelp()
  await sim.until(() => ben.participant.view.people.some(({ help }) => help))
  chair.visit(2)
  await sim.run(1500)
  await settle(sim, ada)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Dev', Cleo: 'Ben Dev', Dev: 'Ben' })
  expect(ben.participant.view).toMatchObject({ orders: [], refusals: [], chair: { waiting: [] } })
  expect(dev.participant.view.me.help).toBe(false)
})

test.each([
  ['from a guest', 'cleo', 'Only the host or a co-host can do that.'],
  ['against the host', 'ben', 'Nobody else can mute, move or rename the host, or whoever leads.'],
])('an order %s is refused', async (_, sender, refusal) => {
  const meeting = await meetingWithCoHost('Cleo')
  const { sim, ada } = meeting
  patchForTest(OrderOutbox.prototype, 'add', (add, __, now) =>
    add({ verb: 'mute', member: memberOf(ada) }, now),
  )
  meeting[sender].participant.rename('Anything')
  await sim.run(2000)
  expect(meeting[sender].participant.view.refusals).toEqual([refusal])
  expect(ada.participant.view.me.hostMuted).toBe(false)
})

test('an order with a false signature does nothing, and its giver sees that it is not done', async () => {
  const { sim, ben, cleo } = await meetingWithCoHost('Cleo')
  patchForTest(OrderOutbox.prototype, 'nextBatch', (next, ...rest) => {
    const batch = next(...rest)
    return batch && { ...batch, signature: new Uint8Array(64) }
  })
  ben.participant.chair.mute(memberOf(cleo))
  await sim.run(3000)
  expect(cleo.participant.view.me.hostMuted).toBe(false)
  expect(ben.participant.view.orders).toEqual([{ state: 'pending', text: 'Mute Cleo' }])
})

test('an order that the server holds back is not carried out later', async () => {
  const { sim, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  ada.participant.host.mute(memberOf(cleo))
  intercept(ben, { 'up status': () => [] })
  ben.participant.chair.unmute(memberOf(cleo))
  await sim.run(25_000)
  intercept(ben, {})
  await sim.until(() => ben.participant.view.refusals.length > 0)
  expect(cleo.participant.view.me.hostMuted).toBe(true)
})

test('the host hands over the lead, stays a chair through a reload, and takes it back', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const invite = inviteFrom(ada)
  ada.participant.host.setRoll([{ name: 'Cleo' }, { name: 'Dev' }], 2)
  ada.participant.host.pin('Motion 1')
  cleo.participant.raiseHand()
  await sim.run(1000)
  ada.participant.host.handOver(memberOf(ben))
  await takesOver(sim, ben)
  sim.reload(ada, invite, { evenIfEnded: false })
  await sim.run(15_000)
  expect(ada.participant.view).toMatchObject({ host: undefined, delegated: true, orders: [] })
  expect(ben.participant.view).toMatchObject({
    host: { attendance: { present: 1, quorum: 2 }, mayBeLost: [] },
    pins: [{ text: 'Motion 1' }],
    speakersList: { queue: [{ name: 'Cleo' }] },
  })
  ada.participant.chair.callSpeaker()
  await sim.until(() => cleo.participant.view.speakersList.speaker?.me)
  ada.participant.takeBackLead()
  await takesOver(sim, ada)
  expect(ada.participant.view.speakersList.speaker.name).toBe('Cleo')
  expect(await sim.listen()).toEqual({ Ada: 'Ben Cleo', Ben: 'Ada Cleo', Cleo: 'Ada Ben' })
})

test('Mute all spares the absent host, and whoever takes over is not left muted', async () => {
  const { sim, invite, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  await appoint(sim, ada, cleo)
  ada.participant.leave()
  await takesOver(sim, ben)
  ben.participant.host.muteAll()
  await sim.run(1500)
  ben.participant.leave()
  await takesOver(sim, cleo)
  expect(cleo.participant.view.me.hostMuted).toBe(false)
  sim.reload(ada, invite)
  await sim.until(() => ada.participant.view.me?.leader && cleo.participant.view.me.leader === false)
  expect(ada.participant.view.me.hostMuted).toBe(false)
})

test('a guest whose clock is so fast that a co-host’s certificate seems expired is told so', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost()
  ada.participant.host.setWaitingRoom(false)
  const cleo = sim.guest('Cleo', invite, {}, undefined, { date: () => sim.date() + 13 * 3_600_000 })
  await sim.until(() => cleo.participant.view.sound === 'on')
  expect(cleo.participant.view.doubtsClock).toBe(false)
  ada.participant.leave()
  await takesOver(sim, ben)
  expect(cleo.participant.view.doubtsClock).toBe(true)
})

test('a ticket from an earlier leader admits nobody', async () => {
  const { sim, invite, ada, ben } = await meetingWithCoHost()
  const cleo = sim.guest('Cleo', invite)
  await sim.until(() => ben.participant.view.chair.waiting.length === 1)
  const [{ ticket }] = ben.participant.view.chair.waiting
  cleo.participant.leave()
  sim.guest('Mal', invite)
  sim.reload(ada, invite)
  await sim.run(3000)
  for (const step of [-2, -1, 0, 1, 2]) ben.participant.chair.admit(ticket + step)
  await sim.run(2000)
  expect(ada.participant.view.host.waiting).toMatchObject([{ name: 'Mal' }])
})

test('a guest who floods the leader with orders holds up nobody’s chat', async () => {
  const { sim, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  patchForTest(OrderOutbox.prototype, 'nextBatch', function (next, ...rest) {
    if (this.refusals.length + this.pending.length > 0) this.add({ verb: 'mute-all' }, rest[2])
    return next(...rest)
  })
  cleo.participant.rename('Ada')
  await sim.run(2000)
  ben.participant.say('語'.repeat(1000))
  await sim.until(() => ada.participant.view.chat.length === 1)
  expect(cleo.participant.view.me.name).toBe('Cleo')
})

test('a muted speaker is muted again when a new leader ends their turn', async () => {
  const { sim, ada, ben, cleo } = await meetingWithCoHost('Cleo')
  ada.participant.host.mute(memberOf(cleo))
  ada.participant.host.callSpeaker(memberOf(cleo))
  ada.participant.host.handOver(memberOf(ben))
  await takesOver(sim, ben)
  expect(cleo.participant.view.me.hostMuted).toBe(false)
  ben.participant.host.endTurn()
  await sim.run(1000)
  expect(cleo.participant.view.me.hostMuted).toBe(true)
})
