import { FILE_PIECE_BYTES, LIMITS } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { Random } from '../../random.ts'
import { inviteFrom } from '../../simulation/simulation.ts'
import { meetingOn } from '../cluster/helpers.ts'
import { intercept, openRooms, packetsOf, plaintextSimulation } from '../helpers.ts'

const fileOf = ({ participant }) => participant.view.chat.at(-1)?.file
const stateOf = (actor) => actor.participant.view.files[fileOf(actor)?.id]?.state
const contentOf = (actor) => Buffer.from(actor.participant.openFile(fileOf(actor)))

test('a room’s file is fetched by everyone alike, opens only there, and outlasts a cut and a reload', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  await openRooms(sim, ada, [ben], [cleo])
  const content = Buffer.concat([Buffer.from('Confidential draft'), new Random(1).bytes(900_000)])
  ada.participant.shareFile('draft <1>.docx', content, { room: 1 })
  await sim.run(700)
  ada.network.cut()
  await sim.until(() => stateOf(ben) === 'ready', 30_000)
  await sim.run(500)
  expect([fileOf(ben).name, contentOf(ben).equals(content)]).toEqual(['draft <1>.docx', true])
  expect(cleo.participant.view.chat).toEqual([])
  expect([ben, cleo].map((actor) => packetsOf(sim, actor, 'up file-get').length)).toEqual([64, 64])
  const seen = Buffer.concat(sim.traffic.map(({ bytes }) => bytes))
  expect([seen.includes('Confidential'), seen.includes('docx')]).toEqual([false, false])

  sim.reload(ben, inviteFrom(ada))
  await sim.until(() => stateOf(ben) === 'ready')
  expect(contentOf(ben).equals(content)).toBe(true)
})

test('the largest file arrives, a larger one is refused with the limit, and a full server says so', async () => {
  const sim = plaintextSimulation({ recordTraffic: false, limits: { allFileBytes: 12 * 2 ** 20 } })
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  expect(() => ben.participant.shareFile('big', new Uint8Array(LIMITS.fileBytes + 1))).toThrow(
    'at most 10 MB',
  )
  ben.participant.shareFile('largest', new Uint8Array(LIMITS.fileBytes).fill(7))
  await sim.until(() => stateOf(ada) === 'ready', 90_000)
  expect(contentOf(ada).equals(Buffer.alloc(LIMITS.fileBytes, 7))).toBe(true)
  ben.participant.shareFile('one more', new Uint8Array(3 * 2 ** 20))
  await sim.run(2000)
  expect([stateOf(ben), ben.participant.view.chat.at(-1).state]).toEqual(['no-space', 'refused'])
  expect(ada.participant.view.chat).toHaveLength(1)
})

test('a file that the server has changed does not open', async () => {
  const sim = plaintextSimulation()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  intercept(ben, { 'down file-piece': (sent) => [{ ...sent, piece: new Uint8Array(FILE_PIECE_BYTES) }] })
  ada.participant.shareFile('note.txt', new Uint8Array(10))
  await sim.until(() => stateOf(ben) === 'ready')
  expect(() => contentOf(ben)).toThrow('was changed on its way')
})

test('a reader who knows a file’s id cannot take over its upload', async () => {
  const sim = plaintextSimulation()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const content = Buffer.alloc(4_000_000, 1)
  ada.participant.shareFile('draft', content)
  await sim.until(() => fileOf(ben))
  const junk = {
    type: 'file-put',
    id: new Uint8Array(Buffer.from(fileOf(ben).id, 'hex')),
    pieces: 4,
    piece: new Uint8Array(FILE_PIECE_BYTES),
  }
  intercept(ben, { 'up status': (status) => [status, ...[0, 1, 2, 3].map((index) => ({ ...junk, index }))] })
  await sim.until(() => stateOf(cleo) === 'ready', 40_000)
  expect(contentOf(cleo).equals(content)).toBe(true)
})

test('a file reaches the members on a cluster’s other nodes', async () => {
  const { sim, actors } = await meetingOn(3, { Ada: 0, Ben: 1, Cleo: 2 })
  const content = Buffer.from(new Random(2).bytes(100_000))
  actors[1].participant.shareFile('draft', content)
  await sim.until(() => actors.every((actor) => stateOf(actor) === 'ready'), 30_000)
  expect(actors.map((actor) => contentOf(actor).equals(content))).toEqual([true, true, true])
})

test('the meetings of one address share a limit on files', async () => {
  const sim = plaintextSimulation({ recordTraffic: false, limits: { fileBytesPerAddress: 2 ** 20 } })
  const hosts = [(await sim.meeting(['Ada']))[0], (await sim.meeting(['Ben']))[0]]
  for (const { participant } of hosts) {
    participant.shareFile('draft', new Uint8Array(900_000))
    await sim.run(6000)
  }
  expect(hosts.map(stateOf)).toEqual(['ready', 'no-space'])
})
