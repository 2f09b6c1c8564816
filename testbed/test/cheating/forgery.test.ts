// A cheating server replays, reorders and forges sealed messages. It has seen all traffic, and in some tests
// a member helps it.
import {
  createKnock,
  createWelcome,
  LeaderTrust,
  openKnock,
  PairChannel,
  SnapshotChannel,
  nameHashOf,
} from '@sotto/client/testing'
import {
  DEFAULT_SETTINGS,
  encodeMessage,
  ROSTER_ENTRY_BYTES,
  signCharter,
  Signer,
  snapshotBytes,
  membershipTranscript,
} from '@sotto/protocol'
import { expect, test, vi } from 'vitest'
import { messageIn } from '../../simulation/packets.ts'
import { type Actor, inviteFrom, memberOf, Simulation, voicesSince } from '../../simulation/simulation.ts'
import {
  gapsIn,
  intercept,
  packetsOf,
  patchForTest,
  plaintextSimulation,
  settle,
  REMOVAL_GAP,
} from '../helpers.ts'

const random = (bytes) => crypto.getRandomValues(new Uint8Array(bytes))

/** A client asks for a data channel exactly when it has accepted a welcome. */
const welcomesTaken = (sim: Simulation, actor: Actor) => packetsOf(sim, actor, 'up media-offer').length

/** Ben has been muted, so any earlier snapshot would unmute him. */
async function withMutedGuest() {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const earlier = packetsOf(sim, ben, 'down snapshot').at(-1)
  ada.participant.host.mute(memberOf(ben))
  await settle(sim, ada)
  return { sim, ada, ben, earlier }
}

async function outcomeFor(sim: Simulation, ben: Actor) {
  const refused = ben.participant.dropped.refused ?? 0
  let unmuted = false
  ben.participant.subscribe(() => (unmuted ||= !ben.participant.view.me.hostMuted))
  await sim.run(2000)
  return { unmuted, refusing: ben.participant.dropped.refused >= refused + 3 }
}

test('a replayed snapshot is refused, also after a reconnection and under a new session', async () => {
  const { sim, ada, ben, earlier } = await withMutedGuest()
  intercept(ben, { 'down snapshot': (message) => [earlier.bytes, message] })
  expect(await outcomeFor(sim, ben)).toEqual({ unmuted: false, refusing: true })
  ben.network.cut()
  expect(await outcomeFor(sim, ben)).toEqual({ unmuted: false, refusing: true })
  sim.reload(ada, inviteFrom(ada))
  expect(await outcomeFor(sim, ben)).toEqual({ unmuted: false, refusing: true })
})

test('snapshots out of order are refused, and only the newest counts', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const held = []
  intercept(ben, { 'down snapshot': (message) => (held.unshift(message) === 6 ? held : []) })
  await sim.run(2000)
  ada.participant.host.mute(memberOf(ben))
  await sim.run(1500)
  expect(ben.participant.view.me.hostMuted).toBe(true)
  expect(ben.participant.dropped.refused).toBe(5)
})

test('a forged snapshot is refused, even from a member who has the key that seals it', async () => {
  const seal = vi.spyOn(SnapshotChannel.prototype, 'seal')
  const { sim, ben } = await withMutedGuest()
  const channel = seal.mock.contexts.at(-1)
  const unmuting = seal.mock.calls.find(([{ roster }]) => roster.length === 2 * ROSTER_ENTRY_BYTES)[0]
  const forge = (signer) => channel.seal({ ...unmuting, counter: 1e6 }, 2, signer)
  const bodies = [
    random(snapshotBytes(2)),
    forge(new Signer(Buffer.from(ben.participant.guestRecord.identity, 'hex'))),
  ]
  intercept(ben, {
    'down snapshot': () => bodies.map((body) => ({ type: 'snapshot', epoch: 1, body })),
  })
  expect(await outcomeFor(sim, ben)).toEqual({ unmuted: false, refusing: true })

  // With the leader's own signature the same forgery works, so it was the signature that stopped it.
  bodies.push(forge(seal.mock.calls[0][2]))
  await sim.until(() => !ben.participant.view.me.hostMuted)
})

test('a welcome that is replayed, meant for someone else, or out of order is refused', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const [own, others] = [ben, cleo].map((actor) => packetsOf(sim, actor, 'down welcome')[0].bytes)
  const oldKeys = packetsOf(sim, ben, 'down epoch-keys')[0].bytes
  let genuine
  intercept(ben, { 'down welcome': (message) => ((genuine = message), [own, others, oldKeys]) })
  sim.reload(ben, inviteFrom(ada))
  await sim.run(2000)
  expect(welcomesTaken(sim, ben)).toBe(1)

  // The keys arrived before their welcome, and are still refused after it.
  intercept(ben, { 'down heartbeat': (message) => [genuine, oldKeys, message] })
  await sim.run(2000)
  expect(ben.participant.view).toMatchObject({ phase: 'waiting', securityCode: undefined })
  expect(welcomesTaken(sim, ben)).toBe(2)
  expect(packetsOf(sim, ben, 'up frame').filter(({ at }) => at > sim.scheduler.now - 3900)).toEqual([])
})

test.each([
  ['the host’s real charter', (real) => real, false],
  [
    'a charter that the forger has added itself to',
    (real, forger) => ({
      ...real,
      charter: { ...real.charter, version: 9, coHosts: [{ key: forger.publicKey, expires: 9e12 }] },
    }),
    false,
  ],
  [
    'a charter of the forger’s own',
    (real, forger) => ({
      ...real,
      charter: signCharter(forger, { settings: DEFAULT_SETTINGS, version: 9, coHosts: [] }),
    }),
    false,
  ],
  [
    'a charter that the host did sign',
    (real, forger, host) => ({
      ...real,
      charter: host.certify(Buffer.from(forger.publicKey).toString('hex'), 1),
    }),
    true,
  ],
])('a welcome from a server that has the link, with %s', async (_, credentialsFor, accepted) => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const invite = inviteFrom(ada)
  const ben = sim.guest('Ben', invite)
  await sim.run(200)
  const [{ nonce }, { body }] = ['down knock-request', 'up knock'].map((kind) =>
    messageIn(packetsOf(sim, ben, kind)[0]),
  )
  const [forger, host] = [
    new Signer(random(32)),
    new LeaderTrust(invite.meeting, ada.participant.hostRecord, sim.date),
  ]
  const [session, signature] = [random(16), random(64)]
  const knock = openKnock(invite, nonce, body)
  const entry = { leaderKey: forger.publicKey, era: 0, session, member: 2 }
  const signed = membershipTranscript(
    invite.meeting,
    entry,
    knock.signingKey,
    Buffer.from(nameHashOf(knock), 'hex'),
  )
  const terms = {
    session,
    member: 2,
    pairKey: random(32),
    counter: 0,
    membership: { ...entry, signature: forger.sign(signed) },
    ticket: { id: random(16), leaderKey: forger.publicKey, signature },
  }
  const welcome = { ...terms, ...credentialsFor(host.credentials, forger, host) }
  const forged = await createWelcome(knock, welcome, forger)
  intercept(ben, { 'down heartbeat': () => [{ type: 'welcome', ...forged }] })
  await sim.run(600)
  expect(welcomesTaken(sim, ben)).toBe(Number(accepted))
})

test('a server that swaps a joiner’s key is refused by the leader, or by the joiner if the server has the link', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const invite = inviteFrom(ada)
  ada.participant.host.setWaitingRoom(false)
  async function swapKnock(actor: Actor, secrets) {
    intercept(actor, { 'up knock': () => [] })
    await sim.run(200)
    const { nonce } = messageIn(packetsOf(sim, actor, 'down knock-request')[0])
    const { body } = await createKnock(secrets, nonce, new Signer(random(32)), {
      name: actor.name,
      bot: false,
    })
    actor.network.tamper = (packet) => [packet.bytes]
    actor.network.inject('socket', encodeMessage({ type: 'knock', body }))
    await sim.run(2000)
  }

  const ben = sim.guest('Ben', invite)
  await swapKnock(ben, { ...invite, secret: random(20) })
  await sim.until(() => packetsOf(sim, ben, 'down closed').length > 0)
  expect([ada.participant.view.people.length, welcomesTaken(sim, ben)]).toEqual([1, 0])
  ben.participant.leave()

  // Whoever has the link can knock under any name. The real Cleo stays out, and has no security code to read
  // aloud.
  const cleo = sim.guest('Cleo', invite)
  await swapKnock(cleo, invite)
  expect([packetsOf(sim, cleo, 'down welcome').length, welcomesTaken(sim, cleo)]).toEqual([1, 0])
  expect(cleo.participant.view).toMatchObject({
    phase: 'waiting',
    securityCode: undefined,
  })
})

test('a replayed knock lets nobody in', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  const eve = sim.guest('Eve', inviteFrom(ada))
  intercept(eve, { 'up knock': () => [packetsOf(sim, ben, 'up knock')[0].bytes] })
  await sim.until(() => packetsOf(sim, eve, 'down closed').length > 0)
  expect(messageIn(packetsOf(sim, eve, 'down closed')[0]).reason).toBe('wrong-link')
  expect(ben.participant.view.phase).toBe('joined')
})

test('a server cannot make a co-host lead, or make a member accept a forged charter', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  ada.participant.host.appoint(memberOf(ben))
  await sim.run(1000)
  const { credentials } = ben.participant.guestRecord
  const charter = signCharter(new Signer(random(32)), {
    settings: DEFAULT_SETTINGS,
    version: 9e12,
    coHosts: [],
  })
  const lies = [
    { type: 'leading', resumed: false, term: 1, lastEra: 0, lastEpoch: 1, seats: [] },
    { type: 'charter', charter },
  ]
  intercept(ben, { 'down heartbeat': (message) => [message, ...lies] })
  await sim.run(1000)
  expect(ben.participant.host).toBeUndefined()
  expect(ben.participant.guestRecord.credentials).toBe(credentials)
})

test.each([
  ['stale', (ben: Actor) => intercept(ben, { 'down epoch-keys': () => [] })],
  [
    'wrong',
    () => {
      let delivery = 0
      patchForTest(PairChannel.prototype, 'sealKeys', (sealKeys, keys) => {
        return sealKeys(++delivery === 2 ? { ...keys, audioKey: keys.audioKey.toReversed() } : keys)
      })
    },
  ],
])(
  'a client with a %s key hears silence, is told why and recovers, while the others hear clean sound',
  async (_, spoil) => {
    const sim = new Simulation()
    const [ada, ben, cleo, dev] = await sim.meeting(['Ada', 'Ben', 'Cleo', 'Dev'])
    const [{ tamper }, heardBefore] = [ben.network, cleo.heard.length]
    spoil(ben)
    ada.participant.host.remove(memberOf(dev))
    await sim.until(() => ben.participant.view.sound === 'no-key')
    expect(await sim.listen()).toEqual({ Ada: 'Cleo', Ben: '', Cleo: 'Ada', Dev: '' })

    ben.network.tamper = tamper
    await sim.until(() => ben.participant.view.sound === 'on')
    await sim.run(1000)
    expect(await sim.listen()).toMatchObject({ Ben: 'Ada Cleo', Cleo: 'Ada Ben' })
    expect(gapsIn(cleo, 'Ada', heardBefore)).toBeLessThan(REMOVAL_GAP)
    expect(voicesSince(cleo, 0)).not.toContain('noise')
    expect(cleo.participant.dropped.check).toBeUndefined()
  },
)
