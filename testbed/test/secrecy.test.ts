import { LocalKeyGenerator } from '@sotto/client/media'
import { PairChannel } from '@sotto/client/testing'
import { expect, test, vi } from 'vitest'
import { encodingsOf } from '../encodings.ts'
import { kindOf } from '../simulation/packets.ts'
import { inviteFrom, Simulation } from '../simulation/simulation.ts'

test('nothing that crosses the server holds a name, the invite secret or a key', async () => {
  const epochSecrets = vi.spyOn(LocalKeyGenerator.prototype, 'createSecret')
  const deliveries = vi.spyOn(PairChannel.prototype, 'sealKeys')
  const names = ['Augusta Lovelace', 'Benedikt Müller', 'Cleopatra Philopator']
  const sim = new Simulation()
  const [host, ...guests] = await sim.meeting(names)
  const invite = inviteFrom(host)
  sim.reload(guests[0], invite)
  sim.reload(host, invite)
  await sim.run(3000)

  const epochs = epochSecrets.mock.settledResults.map(({ value }) => value)
  expect(epochs).toHaveLength(2)
  expect(deliveries.mock.calls.map(([keys]) => keys.audioKey)).toContain(epochs[1].audioKey)
  const secrets = [
    ...names,
    invite.secret,
    host.participant.view.host.inviteLink.slice(-32),
    ...[
      host.participant.hostRecord.meetingKey,
      host.participant.hostRecord.identity,
      // The public half too, by which a server could link a host's meetings.
      host.participant.view.hostKey,
      ...guests.map(({ participant }) => participant.guestRecord.identity),
    ].map((key) => Buffer.from(key, 'hex')),
    ...epochs.flatMap(({ audioKey, seed }) => [audioKey.subarray(0, 24), seed]),
  ]
  const everything = Buffer.concat(sim.traffic.map(({ bytes }) => bytes))
  const leaks = (secret) => encodingsOf(secret).some((encoding) => everything.includes(encoding))
  expect(secrets.filter(leaks)).toEqual([])
  // This shows that the search finds what is there.
  expect(leaks(invite.meeting)).toBe(true)
})

test('speech, silence and mutes leave the same trace of kinds, sizes and times', async () => {
  const trace = async (act) => {
    const sim = new Simulation()
    const actors = await sim.meeting(['Ada', 'Ben', 'Cleo'])
    act(actors)
    await sim.run(2000)
    return sim.traffic.map(
      (packet) => `${packet.at} ${packet.actor.name} ${kindOf(packet)} ${packet.bytes.length}`,
    )
  }
  const talking = await trace(() => {})
  expect(talking.filter((entry) => entry.includes('up frame')).length).toBeGreaterThan(200)
  expect(await trace((actors) => actors.forEach((actor) => (actor.talking = false)))).toEqual(talking)
  expect(await trace(([, ben]) => ben.participant.setMuted(true))).toEqual(talking)
})
