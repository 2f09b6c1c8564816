import { expect, test } from './support/fixtures.ts'

const hasWasm = () => performance.getEntriesByType('resource').some(({ name }) => name.endsWith('.wasm'))

test('a tab fetches nothing once it is in, whatever its person does @long', async ({
  server,
  openTab,
  startBot,
  silentGuests,
}) => {
  const ada = await startBot('Ada')
  const ben = await openTab('Ben')
  const { page } = ben
  const link = await ada.host(server.url)
  await silentGuests(['Cleo'], link)
  await ben.walkIn(link)
  await ada.participant.until(({ people }) => people.length === 3)
  await ben.hears('Ada')
  for (const worker of page.workers()) await expect.poll(() => worker.evaluate(hasWasm)).toBe(true)
  const requests = []
  page.context().on('request', (request) => requests.push(request.url()))
  page.on('websocket', (socket) => requests.push(socket.url()))

  const { host, view } = ada.participant
  const everyone = view.people.map(({ member }) => member)
  host.startPoll({ question: { kind: 'motion', text: 'Accept?' }, voters: everyone, trustees: everyone })
  await ben.button('Show the poll').click()
  await page.getByRole('radio', { name: 'Yes' }).check()
  await ada.participant.until(({ polls }) => polls[0].stage === 'voting')
  host.closePoll()
  await expect(page.getByText('Your ballot was counted')).toBeVisible()

  for (const tab of await page.getByRole('tab').all()) {
    await tab.click()
    await expect(page.getByRole('tabpanel').filter({ visible: true })).not.toBeEmpty()
  }
  for (const name of ['Mute', 'Unmute', 'Raise hand', 'Lower hand', 'Settings', 'Play a test sound'])
    await ben.button(name).click()
  await page.getByLabel('Noise suppression').uncheck()
  await ben.button('Done').click()
  await page.getByRole('button', { name: 'Security code' }).click()
  await ben.button('Close').click()
  await page.getByLabel('Message', { exact: true }).fill('Γειά 你好 👋')
  await ben.button('Send').click()
  await ada.participant.until(({ chat }) => chat.length > 0)
  await ben.button('Leave').click()
  await expect(ben.button('Rejoin')).toBeVisible()
  expect(requests).toEqual([])
})
