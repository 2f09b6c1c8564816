import { expect, test } from 'vitest'
import { messageIn } from '../simulation/packets.ts'
import { inviteFrom, memberOf, Simulation, voicesSince } from '../simulation/simulation.ts'
import { ignoreMutes, openRooms, packetsOf, plaintextSimulation, settle } from './helpers.ts'

test('a muted person is heard by nobody and still hears the others, and the host sees each stage', async () => {
  const sim = new Simulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const entry = () => ada.participant.view.people[1]
  ada.participant.host.mute(memberOf(ben))
  expect(entry()).toMatchObject({ hostMuted: true, silenced: false })
  await settle(sim, ada)
  expect(entry()).toMatchObject({ hostMuted: true, silenced: true })
  expect(ben.participant.view.me).toMatchObject({ hostMuted: true, silenced: true, muted: false })
  expect(await sim.listen()).toEqual({ Ada: 'Cleo', Ben: 'Ada Cleo', Cleo: 'Ada' })

  ada.participant.host.unmute(memberOf(ben))
  await settle(sim, ada)
  expect(await sim.listen()).toEqual({ Ada: 'Ben Cleo', Ben: 'Ada Cleo', Cleo: 'Ada Ben' })
})

test('the masks alone silence a client that ignores its mute, and it does not hear itself', async () => {
  ignoreMutes()
  const sim = new Simulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  ada.participant.host.mute(memberOf(ben))
  await settle(sim, ada)
  expect(await sim.listen()).toEqual({ Ada: 'Cleo', Ben: 'Ada Cleo', Cleo: 'Ada' })
})

test.each([
  ['an honest client follows a mute', () => {}, ''],
  ['an altered one does not', ignoreMutes, 'Ben'],
])('with mute masks off, none is uploaded, and %s', async (_, alter, heard) => {
  alter()
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'], { muteMasks: false })
  ada.participant.host.mute(memberOf(ben))
  await sim.run(800)
  expect(await sim.listen()).toEqual({ Ada: heard, Ben: 'Ada' })
  expect(ada.participant.view.people[1].silenced).toBe(false)
  expect(packetsOf(sim, ada, 'up masks-begin').map((packet) => messageIn(packet).kind)).toEqual(['keys'])
})

test('the host’s unmute never opens a microphone that its owner closed', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  ada.participant.host.muteAll()
  ben.participant.setMuted(true)
  await settle(sim, ada)
  expect(await sim.listen()).toEqual({ Ada: '', Ben: 'Ada', Cleo: 'Ada' })
  ada.participant.host.unmuteAll()
  await settle(sim, ada)
  expect(await sim.listen()).toEqual({ Ada: 'Cleo', Ben: 'Ada Cleo', Cleo: 'Ada' })
})

test('with mute on entry, not one frame of a newcomer is heard', async () => {
  ignoreMutes()
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  ada.participant.host.setMuteOnEntry(true)
  ada.participant.host.setWaitingRoom(false)
  sim.guest('Ben', inviteFrom(ada))
  expect(await sim.listen(3000)).toEqual({ Ada: '', Ben: 'Ada' })
})

test.each([
  ['an honest client, with no mute masks', () => {}, false],
  ['an altered client', ignoreMutes, true],
])(
  'a muted voice is never heard through a reload, a reconnect, a move and a new epoch: %s',
  async (_, alter, muteMasks) => {
    alter()
    const sim = plaintextSimulation()
    const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'], { muteMasks })
    const invite = inviteFrom(ada)
    ada.participant.host.mute(memberOf(ben))
    await sim.run(1200)
    const since = sim.scheduler.now

    const disruptions = [
      () => sim.reload(ben, invite),
      () => ben.network.cut(),
      () => {
        const { host } = ada.participant
        const room = host.addRoom()
        for (const actor of [ben, cleo]) host.move(memberOf(actor), room)
        host.openRooms()
      },
      () => sim.reload(ada, invite),
      () => sim.restartServer(),
    ]
    for (const disrupt of disruptions) {
      disrupt()
      await sim.run(5000)
      expect((await sim.listen()).Ben).toContain('Cleo')
    }
    for (const actor of sim.actors) expect(voicesSince(actor, since)).not.toContain('Ben')
  },
)

test('garbage jams a room until its sender is muted, and never reaches another room', async () => {
  const sim = new Simulation()
  const [ada, ben, cleo, dev, eli] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
  await openRooms(sim, ada, [ben, cleo, dev])
  ben.network.tamper = ({ direction, channel, bytes }) => [
    direction === 'up' && channel === 'media' ? bytes.with(20, bytes[20] ^ 1) : bytes,
  ]
  await sim.run(1000)
  expect(await sim.listen()).toMatchObject({ Ada: 'Eli', Cleo: '', Dev: '', Eli: 'Ada' })
  expect([cleo, eli].map(({ participant }) => participant.view.sound)).toEqual(['garbled', 'on'])

  ada.participant.host.mute(memberOf(ben))
  await sim.run(2500)
  expect(await sim.listen()).toMatchObject({ Cleo: 'Dev', Dev: 'Cleo' })
})

test('an unmute, or speaking to all rooms, that is withdrawn before its masks are uploaded never takes effect', async () => {
  ignoreMutes()
  const sim = plaintextSimulation()
  const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
  const { host } = ada.participant
  host.mute(memberOf(ben))
  await openRooms(sim, ada, [ben, cleo, dev])
  ada.network.uplinkMbits = 3
  const since = sim.scheduler.now
  host.unmute(memberOf(ben))
  host.speakToAll(true)
  await sim.run(100)
  host.mute(memberOf(ben))
  host.speakToAll(false)
  await sim.run(4000)
  expect(voicesSince(cleo, since)).toEqual(['Dev'])
})
