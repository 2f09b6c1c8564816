import { writeFileSync } from 'node:fs'
import { chromium } from '@playwright/test'
import { encodeWav } from '@sotto/audio/wav'
import { findServer } from '../scripts/test-servers.mjs'
import { CHROMIUM } from '../testbed/processes/chromium.ts'
import { addressOf, expect, test, TONES } from './support/fixtures.ts'
import { startConnectProxy } from './support/servers.ts'

const header = ({ page }) => page.getByRole('banner')

test('with no RTCPeerConnection, sound goes over a WebSocket, even while the page is blocked @long', async ({
  botHosts,
}) => {
  const { ada, ben, link } = botHosts
  await ben.page.addInitScript(() => delete window.RTCPeerConnection)
  await ben.page.goto(link)
  await expect(ben.page.getByLabel('Checks')).toContainText('sound will go over a WebSocket')
  await ben.join()
  await ben.hears('Ada')
  await ada.hears('Ben')
  await expect(header(ben)).toContainText('over WebSocket')
  await ben.isHeardWhileBlocked(ada)
})

test('sound moves to a WebSocket when UDP stops, and back when it works again @long', async ({
  openTab,
  admitBot,
  proxyFor,
}) => {
  const ada = await openTab('Ada')
  const proxy = await proxyFor(ada, {})
  const ben = await admitBot('Ben', proxy.direct(await ada.host(proxy.url)), ada)
  await ada.hears('Ben')
  for (const [loss, route] of [
    [1, /over WebSocket/],
    [0, /encrypted(?! · over)/],
  ]) {
    proxy.set({ loss })
    await expect(header(ada)).toContainText(route)
    await ada.hears('Ben')
    await ben.hears('Ada')
  }
})

test('two tabs meet through a proxy that allows only CONNECT to the app’s port @long', async ({
  sotto,
  openTab,
}, info) => {
  test.skip(!findServer('tinyproxy'), 'tinyproxy is not installed')
  // Nothing listens at the announced address, as nothing would answer behind the office's firewall.
  const flags = [
    '--host',
    '127.0.0.1',
    '--announce',
    '127.0.0.77',
    '--self-signed',
    '--state-dir',
    info.outputPath(),
  ]
  const url = await addressOf(sotto('serve', '--port', '0', ...flags))
  await using proxy = await startConnectProxy(info.outputPath(), url.port)
  // Only the proxy can look this name up.
  const onlyByProxy = '--host-resolver-rules=MAP localhost ~NOTFOUND'
  await using browser = await chromium.launch({
    ...CHROMIUM,
    args: [...CHROMIUM.args, onlyByProxy, '--webrtc-ip-handling-policy=disable_non_proxied_udp'],
    proxy: { server: `127.0.0.1:${proxy.port}`, bypass: '<-loopback>' },
  })
  const open = async (name) =>
    openTab(name, { context: await browser.newContext({ ignoreHTTPSErrors: true }) })
  const [ada, ben] = [await open('Ada'), await open('Ben')]
  await ben.enter(await ada.host(`https://localhost:${url.port}/`), ada)
  await ada.hears('Ben')
  await ben.hears('Ada')
  await expect(header(ben)).toContainText('over WebSocket')
  expect((await ada.page.goto(`http://localhost:${url.port}/`)).status()).toBe(403)
})

test('a bot whose WebRTC gets nowhere is heard over a WebSocket @long', async ({ serve, startBot }) => {
  const { url } = await serve(0, '--host', '127.0.0.1', '--announce', '127.0.0.77')
  const ada = await startBot('Ada')
  const ben = await startBot('Ben', await ada.host(url))
  await ada.hears('Ben')
  await ben.hears('Ada')
  expect(ben.participant.linkStats.transport).toBe('websocket')
})

test('a bot that is told to use the environment’s proxy is in the meeting only through it @long', async ({
  serve,
  startBot,
  sotto,
}, info) => {
  test.skip(!findServer('tinyproxy'), 'tinyproxy is not installed')
  const server = await serve(0, '--host', '127.0.0.1', '--announce', '127.0.0.77')
  const ada = await startBot('Ada')
  const link = await ada.host(server.url)
  {
    await using proxy = await startConnectProxy(info.outputPath(), server.port)
    const env = { NODE_USE_ENV_PROXY: '1', http_proxy: `http://127.0.0.1:${proxy.port}`, no_proxy: '' }
    const tone = info.outputPath('tone.wav')
    writeFileSync(
      tone,
      encodeWav(
        Int16Array.from(
          { length: 16_000 },
          (_, i) => 3277 * Math.sin((2 * Math.PI * TONES.Ben * i) / 16_000),
        ),
        16_000,
      ),
    )
    sotto('bot', link, '--name', 'Ben', '--play', tone, '--loop', { env })
    await ada.hears('Ben')
  }
  await ada.hears()
})

test('a browser that cannot move a data channel to a worker still uses WebRTC @long', async ({
  botHosts,
}) => {
  const { ada, ben, link } = botHosts
  await ben.page.addInitScript(() => {
    // oxlint-disable-next-line typescript/unbound-method
    const { postMessage } = Worker.prototype
    Worker.prototype.postMessage = function (message, ...rest) {
      if (message?.channel instanceof RTCDataChannel) throw new DOMException('', 'DataCloneError')
      postMessage.call(this, message, ...rest)
    }
  })
  await ben.walkIn(link)
  await ben.hears('Ada')
  await ada.hears('Ben')
  await expect(header(ben)).not.toContainText('WebSocket')
})

test('a media socket opens only with a token that the server has given out @long', async ({ server }) => {
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}ws/media`, '0f'.repeat(16))
  const outcome = new Promise((resolve) => (socket.onopen = socket.onerror = ({ type }) => resolve(type)))
  expect(await outcome).toBe('error')
})
