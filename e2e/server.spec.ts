import { LIMITS } from '@sotto/protocol'
import { startServer } from '@sotto/sfu-mixer'
import { workerPath } from '../scripts/mediasoup-worker/locate.mjs'
import { RawClient } from '../testbed/bots/raw-client.ts'
import { workerOf } from '../testbed/processes/sotto-server.ts'
import { addressOf, expect, test } from './support/fixtures.ts'

const TOKEN = 'a token of some length'

test('tabs come back by themselves, to the same rooms and mutes, after a media worker dies and after a restart @long', async ({
  serve,
  openTab,
  admitBot,
}) => {
  const server = await serve(0, '--token', TOKEN, '--media-workers', '2')
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  await ada.page.goto(server.url)
  await ada.button('New meeting').click()
  await ada.join()
  for (const [problem, token] of [
    ['only with a token', 'a wrong token'],
    ['did not accept that token', TOKEN],
  ]) {
    await expect(ada.page.getByRole('alert')).toContainText(problem)
    await expect(ada.page.getByLabel('Token')).toBeEmpty()
    await ada.page.getByLabel('Token').fill(token)
    await ada.button('Open the meeting').click()
  }
  const link = await ada.inviteLink()
  await ben.enter(link, ada)
  const [cleo, dev] = [await admitBot('Cleo', link, ada), await admitBot('Dev', link, ada)]
  await ada.button('Mute Dev').click()
  await ben.speakThroughMoves()
  await ada.openRoomFor('Ben', 'Cleo', 'Dev')
  async function expectAsBefore() {
    const { ticks } = dev
    await expect.poll(() => dev.ticks).toBeGreaterThan(ticks + 25)
    await dev.hears('Ben', 'Cleo')
    await cleo.hears('Ben')
    await ben.hears('Cleo')
    await ada.hears()
  }
  await expectAsBefore()

  process.kill(workerOf(server.pid), 'SIGKILL')
  await expectAsBefore()
  await server.stop('SIGKILL')
  await expect(ben.notices).toContainText('The connection was lost')
  await serve(server.port, '--token', TOKEN)
  await expectAsBefore()
})

test('a media worker that hangs is replaced, and the log says so @long', async ({ sotto, startBot }) => {
  const server = sotto('serve', '--port', '0')
  const { href } = await addressOf(server)
  const hung = workerOf(server.child.pid)
  process.kill(hung, 'SIGSTOP')
  await expect.poll(() => server.output).toContain('"signal":"SIGKILL","stderr":"","hung":true')
  const ada = await startBot('Ada')
  await (await startBot('Ben', await ada.host(href))).hears('Ada')
  await expect.poll(() => ada.participant.linkStats.transport).toBe('udp')
})

test('a server in a script leaves the signals to that script, so that it can drain with sound @long', async () => {
  const handlers = () => ['SIGINT', 'SIGTERM'].map((signal) => process.listenerCount(signal))
  const before = handlers()
  const server = await startServer({ port: 0, workerBin: workerPath() })
  const during = handlers()
  await server.close()
  expect(during).toEqual(before)
})

test('clients that stall, flood or die with a backlog are dropped, and a meeting beside them goes on @long', async ({
  tabHosts: { ada, link },
  server,
  admitBot,
  sotto,
}) => {
  const ben = await admitBot('Ben', link, ada)
  const frozen = sotto('bot', link, '--name', 'Frozen')
  await ada.button('Admit Frozen').click()
  await expect.poll(() => frozen.output).toContain('In the meeting')
  frozen.child.kill('SIGSTOP')
  try {
    const stalled = new RawClient(server.url)
    await stalled.lead()
    stalled.socket.pause()
    const snapshot = { type: 'snapshot', epoch: 1, body: new Uint8Array(120_000) }
    const offer = () => {
      for (let i = 0; i < 4; i++) stalled.send(snapshot)
      return server.stats.limitsPassed.backlogBytes
    }
    await expect.poll(offer, { intervals: [100] }).toBe(1)
    stalled.socket.terminate()

    for (const [name, misbehave] of Object.entries({
      messagesPerSecond: (socket) => Array.from({ length: 600 }, () => socket.ping()),
      messageBytes: (socket) => socket.send(new Uint8Array(LIMITS.messageBytes + 1)),
    })) {
      const client = new RawClient(server.url)
      await client.expect('hello')
      misbehave(client.socket)
      expect(await client.expect('closed')).toMatchObject({ reason: 'limit', limit: { name } })
      await client.closed
    }
    await ada.hears('Ben')
  } finally {
    frozen.child.kill('SIGKILL')
  }
  await expect(ada.rosterEntry('Frozen')).toHaveCount(0)
  await ben.hears('Ada')
})

test('only the server’s own pages, and origins that the operator names, may connect', async ({
  serve,
  request,
}) => {
  const { url } = await serve(0, '--allow-origin', 'https://app.example', '--max-name-length', '9')
  const helloFor = (origin) => new RawClient(url, { origin }).expect('hello')
  for (const origin of [new URL(url).origin, 'https://app.example', undefined])
    expect(await helloFor(origin)).toMatchObject({ limits: { nameLength: 9 } })
  for (const origin of ['https://evil.example', 'http://localhost:1', 'null'])
    expect(await helloFor(origin)).toBeUndefined()

  const policy = (await request.get(url)).headers()['content-security-policy']
  expect(policy).toContain("default-src 'none'")
  expect(policy).not.toMatch(/'unsafe-|\*/)
})

test('a link whose secret reached the server is not logged or echoed @long', async ({ sotto, openTab }) => {
  const run = sotto('serve', '--port', '0')
  const ada = await openTab('Ada')
  const link = await ada.host((await addressOf(run)).href)
  const token = new URL(link).hash.slice(1)
  for (const mangled of [
    link.replace('#', '%23'),
    link.replace('#', '/%23'),
    `${link.replace('#', '%23')}%zz`,
  ])
    expect(await (await ada.page.request.get(mangled)).text()).not.toContain(token)
  run.child.kill()
  await run.exited
  expect(run.output).not.toContain(token.slice(-32))
})
