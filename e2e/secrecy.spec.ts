import { parseInvite } from '@sotto/protocol'
import { encodingsOf } from '../testbed/encodings.ts'
import { expect, test } from './support/fixtures.ts'

/** Runs in a tab. It records the keys that the page sends to its workers. */
function watchKeys() {
  window.keys = []
  // oxlint-disable-next-line typescript/unbound-method
  const { postMessage } = Worker.prototype
  Worker.prototype.postMessage = function (message, ...rest) {
    if (message.type === 'keys')
      window.keys.push([...message.keys.audioKey.subarray(0, 24)], [...message.keys.seed])
    return postMessage.call(this, message, ...rest)
  }
}

test('the server receives no name, invite secret or key, and its frames all have one size', async ({
  server,
  openTab,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  ada.name = 'Augusta Lovelace'
  ben.name = 'Benedikt <img src=x onerror=alert(1)>'
  const requests = []
  for (const { page } of [ada, ben]) {
    await page.addInitScript(watchKeys)
    page.context().on('request', (request) => requests.push(request))
  }
  const link = await ada.host(server.url)
  await ben.enter(link, ada)
  await ada.hears('Ben')
  await expect(ada.rosterEntry(ben.name)).toBeVisible()
  await ben.button('Mute').click()
  await ada.hears()
  await ben.page.reload()
  await ben.hears('Ada')

  const keys = await ben.page.evaluate(() => window.keys)
  const identities = await Promise.all(
    [ada, ben].map(({ page }) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))),
  ).then((stores) =>
    [...stores.join().matchAll(/(?:identity|meetingKey)\W+([0-9a-f]{64})/g)].map(([, hex]) =>
      Buffer.from(hex, 'hex'),
    ),
  )
  expect([keys.length, identities.length]).toEqual([4, 7])

  const http = await Promise.all(
    requests.map(async (request) =>
      JSON.stringify([request.url().split('#')[0], request.headers(), request.postData()]),
    ),
  )
  const everything = Buffer.concat([...server.received, Buffer.from(http.join())])
  const leaks = (secret) => encodingsOf(secret).some((encoding) => everything.includes(encoding))
  const { meeting, secret } = parseInvite(link)
  const secrets = [
    ada.name,
    ben.name,
    secret,
    link.slice(-32),
    ...identities,
    ...keys.map((key) => Uint8Array.from(key)),
  ]
  expect(secrets.filter(leaks)).toEqual([])
  expect(leaks(meeting)).toBe(true)

  const frames = server.received.filter((bytes) => bytes[2] === 0x80 && bytes[3] === 0)
  expect(frames.length).toBeGreaterThan(50)
  expect(new Set(frames.map((frame) => frame.length))).toEqual(new Set([2639]))
})
