// Clients that have been released must keep working, and one that cannot must be told so.
import { readFileSync } from 'node:fs'
import * as protocol from '@sotto/protocol'
import { Hub } from '@sotto/sfu-mixer/core'
import { expect, test } from 'vitest'
import { openKnock } from '../../packages/client/src/session/admission.ts'
import { SealingKey } from '../../packages/client/src/session/crypto.ts'
import { STAND_IN } from '../model/stand-in.ts'
import { inviteFrom, Simulation } from '../simulation.ts'
import { endingOf, rehearsal } from './stage.ts'

const { ClientMessage, decodeMessage, encodeMessage, pack, ServerMessage, unpack } = protocol
const RELEASED = JSON.parse(readFileSync(new URL('released-v1.json', import.meta.url), 'utf8'))
const CLASSIC = protocol.withSuite(protocol.DEFAULT_SETTINGS, 'bfv-128-basic')

const bytesOf = (base64) => Uint8Array.from(Buffer.from(base64, 'base64'))
/** A message as it is on the wire, with no schema to drop or fill anything. */
const plain = (bytes) => ({ protocol: bytes[0], ...unpack({ parse: (value) => value }, bytes.subarray(1)) })

function connect(hub, address, send) {
  const nothing = () => {}
  const media = { sendFrame: nothing, openMedia: nothing, useOneLane: nothing }
  return hub.connect({ address, network: address, send, pause: nothing, close: nothing, ...media }, 0)
}

const createHub = () =>
  new Hub({
    createEvaluator: STAND_IN.createEvaluator,
    limits: protocol.DEFAULT_SERVER_LIMITS,
    date: () => RELEASED.date,
  })

test('every released message and sealed body is still read, and written with all that it had', () => {
  for (const [schema, samples] of [
    [ClientMessage, RELEASED.client],
    [ServerMessage, RELEASED.server],
  ]) {
    for (const bytes of Object.values(samples).map(bytesOf))
      expect(plain(encodeMessage(decodeMessage(schema, bytes)))).toMatchObject(plain(bytes))
  }
  for (const [name, sample] of Object.entries(RELEASED.sealed))
    expect(pack(unpack(protocol[name], bytesOf(sample))), name).toEqual(bytesOf(sample))

  const [meeting, secret, nonce, body] = Object.values(RELEASED.knock).map(bytesOf)
  expect(openKnock({ meeting, secret }, nonce, body)).toMatchObject({ name: 'Ben' })
})

test('a released host and guest get the answers that the released server gave', () => {
  const hub = createHub()
  let answers = { host: [], guest: [] }
  const callers = Object.fromEntries(
    ['host', 'guest'].map((who) => [who, connect(hub, who, (bytes) => answers[who].push(plain(bytes)))]),
  )
  callers.host.challenge.set(bytesOf(RELEASED.challenge))
  for (const { type, from, sent, answers: recorded } of RELEASED.conversation) {
    answers = { host: [], guest: [] }
    callers[from].receive(bytesOf(sent), 0)
    for (const who of ['host', 'guest'])
      expect(answers[who], `${who} after ${type}`).toMatchObject(
        (recorded[who] ?? []).map(bytesOf).map(plain),
      )
  }
})

/** Takes the revision out of a guest's knocks, as a released client has none. */
function knockAsReleased({ wire }, { meeting, secret }) {
  let key
  wire.tamper = ({ channel, bytes }) => {
    const { type, nonce, body } = channel === 'socket' ? plain(bytes) : {}
    if (type === 'greet') key = new SealingKey(secret, 'knock key', meeting, nonce)
    if (type !== 'knock') return [bytes]
    const knock = { ...key.open(protocol.Knock, body), revision: undefined }
    return [encodeMessage({ type, body: key.seal(knock, protocol.KNOCK_BYTES) })]
  }
}

test('a released client is let into a meeting of its own suite, and told to update for a classic one', async () => {
  const sim = new Simulation()
  const hosts = [sim.host('Ada'), sim.host('Ben', CLASSIC)]
  await sim.until(() => hosts.every(({ participant }) => participant.view.phase === 'joined'))
  const [compact, classic] = hosts.map((host) => {
    host.participant.host.setWaitingRoom(false)
    const guest = sim.guest(`Guest of ${host.name}`, inviteFrom(host))
    knockAsReleased(guest, inviteFrom(host))
    return guest
  })
  expect(await endingOf(sim, classic)).toBe('version')
  await sim.until(() => compact.participant.view.phase === 'joined')
})

test('the answer to a peek at a classic meeting has no settings that a released client would choke on', () => {
  const presence = { type: 'presence', presence: 'hosted', term: 0, settings: CLASSIC }
  expect(plain(encodeMessage(presence))).not.toHaveProperty('settings')
  expect(decodeMessage(ServerMessage, encodeMessage(presence))).toEqual(presence)
})

test('a client of an unknown version is told so by the server, and can tell from any answer', async () => {
  const answers = []
  connect(createHub(), 'guest', (bytes) => answers.push(plain(bytes))).receive(
    bytesOf(RELEASED.client.join).with(0, 99),
    0,
  )
  expect(answers.at(-1)).toEqual({ protocol: 1, type: 'closed', reason: 'version' })

  const sim = rehearsal()
  const [ada] = await sim.meeting(['Ada'])
  const ben = sim.guest('Ben', inviteFrom(ada))
  ben.wire.tamper = ({ bytes }) => [bytes.with(0, 99)]
  ben.wire.cut()
  sim.reload(ben, inviteFrom(ada))
  expect(await endingOf(sim, ben)).toBe('version')
  expect(ben.participant.view.ending.message).toContain('update Sotto')
})
