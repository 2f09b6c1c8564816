import { cpSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { PROTOCOL_VERSION } from '@sotto/protocol'
import { startServer } from '@sotto/sfu-mixer'
import { workerPath } from '../scripts/mediasoup-worker/locate.mjs'
import { expect, test } from './support/fixtures.ts'

/**
 * Intercepts a tab's WebSockets, so that the server seems one version newer to the page loads that `isOld`
 * picks.
 */
async function interceptVersion({ page }) {
  const sockets = []
  const proxy = {
    loads: 0,
    isOld: (_load: number) => false,
    restart: () => Promise.all(sockets.splice(0).map((socket) => socket.close())),
    upgrade() {
      const { loads } = proxy
      proxy.isOld = (load) => load <= loads
      return proxy.restart()
    },
  }
  page.on('request', (request) => request.isNavigationRequest() && proxy.loads++)
  await page.routeWebSocket(/./, (socket) => {
    if (proxy.isOld(proxy.loads)) return socket.send(Buffer.of(PROTOCOL_VERSION + 1, 0x80))
    sockets.push(socket, socket.connectToServer())
  })
  return proxy
}

test('tabs that are open during an upgrade come back with no click, and their microphones as they were @long', async ({
  server,
  openTab,
}) => {
  const tabs = [await openTab('Ada'), await openTab('Ben'), await openTab('Cleo')]
  const [ada, ben, cleo] = tabs
  const proxies = await Promise.all(tabs.map(interceptVersion))
  const link = await ada.host(server.url)
  await ben.enter(link, ada)
  await ben.button('Mute').click()
  await cleo.page.goto(link)
  await cleo.join()
  await expect(ada.button('Admit Cleo')).toBeVisible()

  const reloads = tabs.map(({ page }) => page.waitForEvent('load'))
  await Promise.all([...reloads, ...proxies.map((proxy) => proxy.upgrade())])
  await ben.hears('Ada')
  await expect(ben.button('Unmute')).toBeVisible()
  await ada.button('Admit Cleo').click()
  await ada.hears('Cleo')
  expect(proxies.map(({ loads }) => loads)).toEqual([2, 2, 2])
})

test('if one reload does not help, the tab says which side to update, and reloads no more @long', async ({
  server,
  openTab,
  startBot,
}) => {
  const link = await (await startBot('Ada')).host(server.url)
  const ben = await openTab('Ben')
  const proxy = await interceptVersion(ben)
  const alert = ben.page.getByRole('alert')

  await test.step('before the lobby', async () => {
    proxy.isOld = () => true
    await ben.page.goto(link, { waitUntil: 'commit' })
    await expect(alert).toContainText(/update/i)
    expect(proxy.loads).toBe(2)
    proxy.isOld = () => false
    await ben.button('Try again').click()
    await ben.join()
    await ben.hears('Ada')
  })

  await test.step('in the meeting', async () => {
    proxy.isOld = () => true
    await proxy.restart()
    await expect(alert).toContainText(/update/i)
    expect(proxy.loads).toBe(4)
    expect(await ben.microphones()).not.toContain('live')
    proxy.isOld = () => false
    await ben.button('Try again').click()
    await ben.hears('Ada')
  })
})

test('a reload gets the new page, even if it has the old one’s size and date @long', async ({
  openTab,
}, info) => {
  const root = info.outputPath('app')
  cpSync(new URL('../apps/web/dist', import.meta.url), root, { recursive: true })
  function publish(title) {
    const path = `${root}/index.html`
    writeFileSync(path, readFileSync(path, 'utf8').replace(/<title>\w+/, `<title>${title}`))
    // npm gives this date to every file in a package.
    utimesSync(path, new Date('1985-10-26'), new Date('1985-10-26'))
  }
  publish('Older')
  const server = await startServer({ port: 0, webRoot: root, workerBin: workerPath() })
  await using cleanup = new AsyncDisposableStack()
  cleanup.defer(() => server.close())
  const ada = await openTab('Ada')
  const proxy = await interceptVersion(ada)
  const link = await ada.host(server.url)
  await ada.page.reload()
  expect(await ada.inviteLink()).toBe(link)
  publish('Newer')
  await proxy.upgrade()
  await expect(ada.page).toHaveTitle('Newer')
})
