import { fileURLToPath } from 'node:url'
import { createServer, preview } from 'vite'
import { expect, test } from './support/fixtures.ts'

test('packet loss opens more lanes and shows in the panel, and an outage is reported and recovered from @long', async ({
  openTab,
  admitBot,
  proxyFor,
}) => {
  const ada = await openTab('Ada')
  const proxy = await proxyFor(ada, { oneWayMs: 25 })
  const ben = await admitBot('Ben', proxy.direct(await ada.host(proxy.url)), ada)
  const panel = ada.page.getByRole('region', { name: 'Connection' })
  await ada.showDetails('Connection')
  await expect(panel).toContainText(/Delay\d+ ms.*Bandwidth0\.9\d Mbit\/s down/)

  proxy.set({ oneWayMs: 25, loss: 0.03 })
  await expect(panel).toContainText('8 lanes with parity')
  await ada.hears('Ben')
  await ben.hears('Ada')
  await ada.expectAccessible()

  proxy.set({ dead: true })
  await expect(ada.notices).toContainText('No sound is getting through')
  await ada.hears()
  await ben.hears()
  // This wait is the length of the outage. Nothing is expected to happen in it.
  await ada.page.waitForTimeout(2500)
  proxy.set({})
  await ada.hears('Ben')
  await ben.hears('Ada')
  await expect(ada.notices).not.toContainText('No sound')
})

test('with UDP blocked the meeting works over TCP, and says so', async ({ openTab, admitBot, proxyFor }) => {
  const ada = await openTab('Ada')
  const proxy = await proxyFor(ada, { loss: 1 }, true)
  await ada.page.goto(proxy.url)
  await ada.button('New meeting').click()
  await expect(ada.page.getByLabel('Checks')).toContainText('UDP is blocked, so sound will go over TCP')
  await ada.join()
  const ben = await admitBot('Ben', proxy.direct(await ada.inviteLink()), ada)
  await ada.hears('Ben')
  await ben.hears('Ada')
  await expect(ada.page.getByRole('banner')).toContainText('over TCP')
})

test('the check before joining reports a connection that is too slow, and Join still works @long', async ({
  openTab,
  proxyFor,
}) => {
  const ada = await openTab('Ada')
  const proxy = await proxyFor(ada, {})
  await ada.page.goto(proxy.url)
  await ada.button('New meeting').click()
  await expect(ada.page.getByLabel('Checks')).toContainText('This device can')
  proxy.set({ downMbits: 0.5 })
  await expect(ada.page.getByLabel('Checks')).toContainText('cannot keep up. It needs 0.92 Mbit/s down')
  await ada.join()
  await expect(ada.button('Invite')).toBeVisible()
})

// Every other test loads the app from Sotto's own server, under the real content security policy.
for (const [name, start] of Object.entries({
  'the dev server': async (config) => (await createServer(config)).listen(),
  'a plain host of the build': preview,
})) {
  test(`the WebAssembly loads under ${name} @long`, async ({ server, openTab }) => {
    process.env.SOTTO_SERVER = server.url
    const root = fileURLToPath(new URL('../apps/web', import.meta.url))
    const vite = await start({ root, logLevel: 'error', server: { port: 0 }, preview: { port: 0 } })
    const ada = await openTab('Ada')
    try {
      await ada.host(vite.resolvedUrls.local[0])
      await expect(ada.page.getByRole('banner')).toContainText('Sound is encrypted')
    } finally {
      await ada.page.close()
      await vite.close()
    }
  })
}
