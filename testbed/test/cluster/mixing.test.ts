import { demandOf } from '@sotto/he-wasm'
import { DEFAULT_SETTINGS, encodeMessage, signCharter, Signer } from '@sotto/protocol'
import { decode, encode, Envelope, treePositionOf } from '@sotto/sfu-mixer/testing'
import { expect, test } from 'vitest'
import { SimulatedCluster } from '../../simulation/simulated-cluster.ts'
import { inviteFrom, memberOf, Simulation } from '../../simulation/simulation.ts'
import { endingOf, gapsIn, ignoreMutes, openRooms, settle, REMOVAL_GAP } from '../helpers.ts'
import { meetingOn, untilAllHaveSound, untilHeard } from './helpers.ts'

const droppedOn = ({ nodes }) => nodes.map(({ hub }) => ({ ...hub.stats.sumsDropped }))

test('mutes, rooms, chat and a new key hold across three nodes, and every change falls on one tick @long', async () => {
  ignoreMutes()
  const { sim, cluster, actors } = await meetingOn(3, { Ada: 0, Ben: 1, Cleo: 2, Dev: 1, Eve: 2 })
  const [ada, ben, cleo, dev, eve] = actors
  const [before, since] = [droppedOn(cluster), ben.heard.length]
  expect(actors.map((actor) => cluster.whereIs(actor))).toEqual([0, 1, 2, 1, 2])
  expect((await sim.listen()).Ben).toBe('Ada Cleo Dev Eve')

  ada.participant.host.mute(memberOf(eve))
  await openRooms(sim, ada, [ben, cleo, eve])
  expect(await sim.listen()).toEqual({ Ada: 'Dev', Ben: 'Cleo', Cleo: 'Ben', Dev: 'Ada', Eve: 'Ben Cleo' })
  cleo.participant.say('Across the nodes')
  await sim.until(() => ben.participant.view.chat.length === 1)

  ada.participant.host.remove(memberOf(dev))
  expect(await endingOf(sim, dev)).toBe('removed')
  const { epoch } = ben.participant.view
  await sim.until(() => ben.participant.view.epoch > epoch)
  await settle(sim, ada)
  expect(gapsIn(ben, 'Cleo', since)).toBeLessThan(REMOVAL_GAP)
  expect(droppedOn(cluster)).toEqual(before)
  const invite = inviteFrom(ada)
  ada.participant.host.end()
  expect([await endingOf(sim, ben), await endingOf(sim, cleo)]).toEqual(['ended', 'ended'])
  cluster.entry = 2
  expect(await endingOf(sim, sim.guest('Flo', invite))).toBe('ended')
})

test('traffic between nodes does not grow with the number of people', async () => {
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Ben: 1 })
  const sentInASecond = async () => {
    const { clusterBytes } = cluster.nodes[1].hub.stats
    const { sums } = clusterBytes
    await sim.run(1000)
    return clusterBytes.sums - sums
  }
  const few = await sentInASecond()
  await untilAllHaveSound(
    sim,
    ['Cleo', 'Dev', 'Eve'].map((name) => sim.guest(name, inviteFrom(actors[0]))),
  )
  expect(Math.abs((await sentInASecond()) / few - 1)).toBeLessThan(0.001)
})

test('beyond four nodes the sums go through a tree, and a late one is left out with no echo', async () => {
  const names = { Ada: 0, Ben: 1, Cleo: 2, Dev: 3, Eve: 4, Flo: 4, Gil: 5 }
  const { sim, cluster } = await meetingOn(6, names, { muteMasks: false })
  const ways = new Set()
  cluster.tamper = (bytes, from, to) => {
    if (decode(Envelope, bytes).body.type === 'sums' && from.number === 5) ways.add(to.number)
    return [{ bytes }]
  }
  const all = await sim.listen()
  for (const name in names)
    expect(all[name].split(' ')).toEqual(Object.keys(names).filter((other) => other !== name))
  expect([...ways]).toEqual([1])

  cluster.tamper = (bytes, from) => [{ bytes, laterMs: from.number === 5 && bytes.length > 10_000 ? 100 : 0 }]
  await sim.run(300)
  expect(await sim.listen()).toMatchObject({ Ben: 'Ada Cleo Dev Gil', Eve: 'Ada Ben Cleo Dev Flo Gil' })
  expect(cluster.nodes[0].hub.stats.sumsDropped.late).toBeGreaterThan(5)
  cluster.tamper = (bytes) => [{ bytes }]
  await untilHeard(sim, { Ben: all.Ben })
})

test('for any number of nodes, the tree reaches each node exactly once', () => {
  for (let count = 1; count < 100; count++) {
    const nodes = Array.from({ length: count }, (_, i) => (i * 37) % 101)
    const places = new Map(nodes.map((node) => [node, treePositionOf(node, nodes)]))
    const under = (node) => [node, ...places.get(node).below.flatMap(under)]
    const top = nodes.filter((node) => places.get(node).depth === 0)
    expect(top.flatMap(under).toSorted((a, b) => a - b)).toEqual(nodes.toSorted((a, b) => a - b))
    for (const [node, { below }] of places)
      for (const child of below) expect(places.get(child).above).toEqual([node])
  }
})

test('sums of the wrong size, tick, epoch or version are dropped and counted', async () => {
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Cleo: 0, Ben: 1 })
  const spoilers = {
    size: (sums) => ({ ...sums, bytes: sums.bytes.subarray(6) }),
    tick: (sums) => ({ ...sums, tick: sums.tick + 100 }),
    epoch: (sums) => ({ ...sums, epoch: { ...sums.epoch, number: 7 } }),
    version: (sums) => ({ ...sums, epoch: { ...sums.epoch, versions: [99, 0, 0] } }),
    duplicate: (sums) => ({ ...sums, nodes: [1, 2] }),
  }
  const { stats } = cluster.nodes[0].hub
  const since = actors[0].heard.length
  for (const [why, spoil] of Object.entries(spoilers)) {
    const before = stats.sumsDropped[why] ?? 0
    let spoilt = 0
    cluster.tamper = (bytes, from) => {
      const envelope = decode(Envelope, bytes)
      const chosen = from.number === 2 && envelope.body.type === 'sums' && spoilt++ === 0
      return [{ bytes: chosen ? encode({ ...envelope, body: spoil(envelope.body) }) : bytes }]
    }
    await sim.run(400)
    expect([why, stats.sumsDropped[why]]).toEqual([why, before + 1])
  }
  expect([gapsIn(actors[0], 'Cleo', since), gapsIn(actors[0], 'Ben', since)]).toEqual([0, 5])
})

test('newcomers go to a node with spare capacity, and a node that drains hands its people over', async () => {
  const { mixing, media, main } = demandOf({
    settings: { ...DEFAULT_SETTINGS, sampleRate: 8000 },
    roomSlots: 1,
    people: 2.5,
  })
  const machine = { cores: 1, mixingThreads: 1, mediaWorkers: 1, share: mixing + media + main }
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0, Ben: 0, Cleo: 0, Dev: 0 }, {}, (i) =>
    i === 0 ? { machine } : {},
  )
  expect(actors.map((actor) => cluster.whereIs(actor)).toSorted((a, b) => a - b)).toEqual([0, 0, 1, 1])
  cluster.nodes[0].hub.drain(5000, sim.scheduler.now)
  await sim.until(() => cluster.nodes[0].hub.meetingCount === 0)
  await untilHeard(sim, { Ada: 'Ben Cleo Dev', Dev: 'Ada Ben Cleo' })
})

test('a guest who waits on one node is let in when the meeting opens on another, and a classic suite stays on one', async () => {
  const sim = new Simulation({ recordTraffic: false })
  const cluster = new SimulatedCluster(sim, 2)
  await sim.run(50)
  const ada = sim.host('Ada', { suite: 'bfv-128-basic', muteMasks: false })
  ada.network.delayMs = 200
  cluster.entry = 1
  const ben = sim.guest('Ben', inviteFrom(ada))
  ada.participant.host.setWaitingRoom(false)
  await sim.until(() => ben.participant.view.early)
  await untilAllHaveSound(sim, [ada, ben])
  await untilHeard(sim, { Ben: 'Ada' })
  expect(cluster.whereIs(ben)).toBe(0)
  cluster.kill(cluster.nodes[0])
  await sim.run(500)
  await untilHeard(sim, { Ben: 'Ada' })
})

test('nodes exchange no sums for someone who only waits, and no charter changes a running meeting’s settings', async () => {
  const { sim, cluster, actors } = await meetingOn(2, { Ada: 0 }, { muteMasks: false })
  const [{ participant, network }] = actors
  const settings = { ...DEFAULT_SETTINGS, level: 256 }
  const charter = signCharter(new Signer(Buffer.from(participant.hostRecord.meetingKey, 'hex')), {
    settings,
    version: 9,
    coHosts: [],
  })
  network.inject('socket', encodeMessage({ type: 'charter', charter }))
  participant.host.setWaitingRoom(true)
  await sim.run(500)
  cluster.entry = 1
  const ben = sim.guest('Ben', inviteFrom(actors[0]))
  await sim.run(1000)
  expect(cluster.nodes.map(({ hub }) => hub.stats.clusterBytes.sums)).toEqual([0, 0])
  participant.host.admitAll()
  await untilAllHaveSound(sim, [ben])
  await untilHeard(sim, { Ben: 'Ada' })
})
