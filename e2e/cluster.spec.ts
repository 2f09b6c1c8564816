import { findServer } from '../scripts/test-servers.mjs'
import { openNatsProxy } from '../testbed/network/nats-proxy.ts'
import { startNats } from '../testbed/processes/nats.ts'
import { expect, test } from './support/fixtures.ts'
import { ToneBot } from './support/tone-bot.ts'

test.skip(!findServer('nats-server'), 'nats-server is not installed')

const by = (node, link) => node.url + link.split('/').at(-1)

test('tabs on two nodes share a breakout room, and one moves over when its node dies @long', async ({
  serve,
  openTab,
  admitBot,
}) => {
  await using nats = await startNats()
  const [one, two] = await Promise.all([serve(0, '--cluster', nats.url), serve(0, '--cluster', nats.url)])
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  const link = await ada.host(one.url)
  await ben.enter(by(two, link), ada)
  const cleo = await admitBot('Cleo', link, ada)
  await ben.hears('Ada', 'Cleo')

  await ada.page.getByLabel('Audience on entry').check()
  await expect(ada.page.getByRole('region', { name: 'People' })).toContainText(
    'The server knows which connections',
  )
  await ada.button('Seat Cleo in the audience').click()
  for (const tab of [ada, ben]) await tab.speakThroughMoves()
  await ada.panel('Rooms').click()
  for (const name of ['Add a room', 'Fill at random', 'Open the rooms']) await ada.button(name).click()
  await ben.hears()
  await cleo.hears('Ada')
  await ada.page
    .getByRole('button', { name: /^Visit/ })
    .first()
    .click()
  await ben.hears('Ada')
  await ada.hears('Ben')
  await cleo.hears()

  await ben.expectNoticeAfter(() => two.stop('SIGKILL'), /The connection was lost/)
  await expect(ben.notices).not.toContainText('The connection was lost')
  await ben.hears('Ada')
  await ada.hears('Ben')
  await cleo.hears()
})

test('through a partition and a restart of NATS, each node mixes its own people and says so @long', async ({
  serve,
}) => {
  let nats = await startNats()
  using proxy = await openNatsProxy(nats)
  using bots = new DisposableStack()
  const [ada, ben, cleo] = ['Ada', 'Ben', 'Cleo'].map((name) => bots.use(new ToneBot(name)))
  const cutOff = () => [ada, ben].map(({ participant }) => participant.view.cutOff)
  async function expectApartUntil(mend, told) {
    await expect.poll(cutOff).toEqual(told)
    await ben.hears('Cleo')
    await ada.hears()
    await mend()
    await ada.hears('Ben', 'Cleo')
    await ben.hears('Ada', 'Cleo')
    await expect.poll(cutOff).toEqual([false, false])
  }
  try {
    const [one, two] = await Promise.all([serve(0, '--cluster', nats.url), serve(0, '--cluster', proxy.url)])
    const link = await ada.host(one.url)
    for (const guest of [ben, cleo]) await guest.join(by(two, link))
    await ada.hears('Ben', 'Cleo')

    proxy.cut = true
    await expectApartUntil(() => (proxy.cut = false), [false, true])
    await nats.stop()
    await expectApartUntil(async () => (nats = await startNats(nats.port)), [true, true])
  } finally {
    await nats.stop()
  }
})
