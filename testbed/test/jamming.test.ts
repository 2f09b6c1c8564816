import { FRAME_HEADER_BYTES } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { kindOf, type PacketKind } from '../simulation/packets.ts'
import type { Packet } from '../simulation/simulated-network.ts'
import { type Actor, memberOf, Simulation } from '../simulation/simulation.ts'
import { settle } from './helpers.ts'

/** Changes a byte of the ciphertext's seed, which turns the whole frame into garbage. */
const spoiling = (kind: PacketKind) => (packet: Packet) => [
  kindOf(packet) === kind
    ? packet.bytes.map((byte, i) => (i === FRAME_HEADER_BYTES + 2 ? ~byte : byte))
    : packet.bytes,
]

/** Runs the search, and answers each trial as a host would, by what the screen says. */
async function search(sim: Simulation, { participant }: Actor) {
  participant.host.findJammer()
  for (;;) {
    await sim.until(() => participant.view.host.jamSearch.state !== 'preparing')
    const { jamSearch } = participant.view.host
    if (jamSearch.state !== 'listen') return jamSearch
    expect(jamSearch.trial).toBeLessThanOrEqual(jamSearch.mostTrials)
    participant.host.answerJamSearch(participant.view.sound === 'garbled')
  }
}

test('the search finds each of two jammers, and leaves the other mutes as they were @long', async () => {
  const sim = new Simulation()
  const [ada, ben, cleo, , eli] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev', 'Eli'])
  ada.participant.host.mute(memberOf(ben))
  cleo.network.tamper = eli.network.tamper = spoiling('up frame')
  expect(await search(sim, ada)).toEqual({ state: 'found', member: memberOf(cleo) })
  expect(await search(sim, ada)).toEqual({ state: 'found', member: memberOf(eli) })
  await settle(sim, ada)
  await sim.run(2000)
  expect(await sim.listen()).toMatchObject({ Ada: 'Dev', Ben: 'Ada Dev', Dev: 'Ada' })
})

test('the search blames nobody when the server spoils the sound, or when the jamming has stopped @long', async () => {
  const sim = new Simulation()
  const [ada] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  expect(await search(sim, ada)).toEqual({ state: 'gone' })
  ada.network.tamper = spoiling('down frame')
  expect(await search(sim, ada)).toEqual({ state: 'elsewhere' })
  await settle(sim, ada)
  expect(await sim.listen()).toMatchObject({ Ben: 'Ada Cleo', Cleo: 'Ada Ben' })
})
