import { decode, Envelope } from '@sotto/sfu-mixer/testing'
import { expect, test } from 'vitest'
import { kindOf } from '../../simulation/packets.ts'
import { inviteFrom, memberOf, voicesSince } from '../../simulation/simulation.ts'
import { appoint, gapsIn, ignoreMutes, openRooms, settle, takesOver } from '../helpers.ts'
import { meetingOn, untilAllHaveSound, untilHeard } from './helpers.ts'

test.each([
  ['a guest', 1],
  ['the host', 0],
])(
  'when the node of %s dies, its people are back within 5 s with their room and mute, and the others talk on',
  async (_, dying) => {
    ignoreMutes()
    const { sim, cluster, actors } = await meetingOn(4, { Ada: 0, Ben: dying, Cleo: 2, Dev: 3, Eve: dying })
    const [ada, ben, cleo, dev, eve] = actors
    ada.participant.host.mute(memberOf(eve))
    await openRooms(sim, ada, [ben, cleo, dev, eve])
    const [at, since] = [sim.scheduler.now, cleo.heard.length]
    cluster.kill(cluster.nodes[dying])
    await sim.run(200)
    const tookMs = await untilHeard(sim, { Ben: 'Cleo Dev', Cleo: 'Ben Dev', Eve: 'Ben Cleo Dev', Ada: '' })
    expect(tookMs).toBeLessThan(5000)
    expect(gapsIn(cleo, 'Dev', since)).toBe(0)
    expect([voicesSince(cleo, at), voicesSince(ada, at)]).toEqual([['Ben', 'Dev'], []])
  },
)

test('a node that is cut off mixes its own people, tells them, lets no co-host take over, and catches up', async () => {
  const { sim, cluster, actors } = await meetingOn(3, { Ada: 0, Ben: 1, Cleo: 2, Dev: 2 })
  const [ada, ben, cleo] = actors
  await appoint(sim, ada, cleo)
  const since = [ben.heard.length, cleo.heard.length]
  cluster.nodes[2].reachesNats = false
  await sim.run(9000)
  expect(await sim.listen()).toEqual({ Ada: 'Ben', Ben: 'Ada', Cleo: 'Dev', Dev: 'Cleo' })
  expect(actors.map(({ participant }) => participant.view.cutOff)).toEqual([false, false, true, true])
  expect([gapsIn(ben, 'Ada', since[0]), gapsIn(cleo, 'Dev', since[1]), cleo.participant.host]).toEqual([
    0,
    0,
    undefined,
  ])

  cluster.connectToNats(cluster.nodes[2])
  await untilHeard(sim, { Ada: 'Ben Cleo Dev', Cleo: 'Ada Ben Dev' })
  expect(cleo.participant.view.cutOff).toBe(false)
})

test('when the host is cut off a co-host leads the rest, and the two halves become one again', async () => {
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Ben: 0, Cleo: 1, Dev: 1 })
  const [ada, , cleo, dev] = actors
  await appoint(sim, ada, cleo)
  cluster.nodes[0].reachesNats = false
  await takesOver(sim, cleo)
  cleo.participant.host.mute(memberOf(dev))
  cluster.connectToNats(cluster.nodes[0])
  await sim.until(() => ada.participant.host && !cleo.participant.host, 20_000)
  await untilHeard(sim, { Ada: 'Ben Cleo', Ben: 'Ada Cleo', Dev: 'Ada Ben Cleo' })
  expect(dev.participant.view.me.hostMuted).toBe(true)
})

test('after a short outage of NATS nobody has to reconnect, and a node that comes later finds the meeting', async () => {
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Ben: 1, Cleo: 1 })
  const since = actors[1].heard.length
  cluster.stopNats()
  await sim.run(3000)
  expect(actors.every(({ participant }) => participant.view.cutOff)).toBe(true)
  for (const node of cluster.nodes) cluster.connectToNats(node)
  await untilHeard(sim, { Ada: 'Ben Cleo' })
  cluster.add()
  cluster.entry = 2
  await untilAllHaveSound(sim, [sim.guest('Dev', inviteFrom(actors[0]))])
  expect((await sim.listen()).Dev).toBe('Ada Ben Cleo')
  expect(gapsIn(actors[1], 'Cleo', since)).toBe(0)
})

test('a mute is enforced in the end, whichever message between the nodes is lost', async () => {
  ignoreMutes()
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Ben: 1 })
  const [ada, ben] = actors
  for (const lost of ['masks-begin', 'mask-piece', 'ready', 'apply']) {
    let count = 0
    cluster.tamper = (bytes) => {
      const { command, report } = decode(Envelope, bytes).body
      return (command?.message ?? command ?? report)?.type === lost && count++ === 0 ? [] : [{ bytes }]
    }
    ada.participant.host.mute(memberOf(ben))
    await untilHeard(sim, { Ada: '', Ben: 'Ada' })
    await settle(sim, ada)
    expect([lost, count > 0, (await sim.listen()).Ada]).toEqual([lost, true, ''])
    await sim.until(() => ada.participant.view.people.length === 2)
    ada.participant.host.unmute(memberOf(ben))
    await untilHeard(sim, { Ada: 'Ben' })
  }
})

test('a client that ignores the knock request after its node reconnects is soon no longer heard', async () => {
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Eve: 1 }, { muteMasks: false })
  actors[1].network.tamper = (packet) => (kindOf(packet) === 'down knock-request' ? [] : [packet.bytes])
  let lost = 0
  cluster.tamper = (bytes) =>
    decode(Envelope, bytes).body.type === 'command' && lost++ === 0 ? [] : [{ bytes }]
  await sim.run(4000)
  expect([actors[0].participant.view.people.length, (await sim.listen()).Ada]).toEqual([1, ''])
})

test('a host who was cut off leads again if the co-host has come and gone', async () => {
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Cleo: 1, Dev: 1 }, { muteMasks: false })
  const [ada, cleo] = actors
  await appoint(sim, ada, cleo)
  cluster.nodes[0].reachesNats = false
  await takesOver(sim, cleo)
  cleo.participant.leave()
  await sim.run(500)
  cluster.connectToNats(cluster.nodes[0])
  expect(await untilHeard(sim, { Ada: 'Dev', Dev: 'Ada' })).toBeLessThan(5000)
})

test('a co-host takes over from a host who left while NATS was away', async () => {
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Cleo: 1 }, { muteMasks: false })
  await appoint(sim, ...actors)
  cluster.stopNats()
  actors[0].participant.leave()
  await sim.run(500)
  for (const node of cluster.nodes) cluster.connectToNats(node)
  await takesOver(sim, actors[1])
  expect(actors[1].participant.view.me.leader).toBe(true)
})
