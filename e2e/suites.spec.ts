import { expect, test } from './support/fixtures.ts'

const SERVER = { version: 1, cores: 2, mixingThreads: 2, mediaWorkers: 1, share: 0.8, maxPeople: 2048 }

/** Chooses the longest batch, since a classic frame costs the same however much audio it holds. */
async function choose(page, suite) {
  await page.getByText('Advanced').click()
  await page.getByLabel('Suite').selectOption(suite)
  await page.getByLabel('Batch time').selectOption('150 ms')
}

test('a BFV suite carries a meeting, and its host is told what it costs and lacks @long', async ({
  server,
  openTab,
  sotto,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  await ada.page.route('**/capacity', (route) => route.fulfill({ json: SERVER }))
  const link = await ada.host(server.url, async (page) => {
    await choose(page, 'BFV-256 BRP')
    await page.getByLabel('Batch time').selectOption('40 ms')
    await expect(page.getByRole('status')).toContainText('too slow for two people')
    await page.getByLabel('Suite').selectOption('BFV-128 SSM')
    await page.getByLabel('Batch time').selectOption('150 ms')
    await expect(page.getByRole('status')).toContainText(
      /6.99 Mbit.s up and 3.50 Mbit.s down.*can carry about \d+ people/,
    )
  })
  await ben.enter(link, ada)
  await ada.hears('Ben')
  await ben.hears('Ada')
  await expect(ada.rosterEntry('Ben')).toContainText('speaking')
  await expect(ada.panel('Rooms')).toHaveCount(0)
  await expect(ada.button('Look for a jammer')).toHaveCount(0)

  await ben.showDetails('Connection')
  await expect(ben.page.getByRole('tabpanel')).toContainText(/[1-9][0-9]*[.][0-9]+ Mbit.s down/)

  const bot = sotto('bot', link, '--suite', 'compact')
  await ada.button('Admit Bot').click()
  expect(await bot.exited).toBe(1)
  expect(bot.output).toContain('This meeting uses the suite bfv-128-ssm, not compact.')
})

test('a CKKS suite carries a meeting, and keeps a room apart @long', async ({ server, openTab }) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  await ada.page.route('**/capacity', (route) => route.abort())
  const link = await ada.host(server.url, async (page) => {
    await choose(page, 'CKKS-128 BRP')
    await expect(page.getByRole('status')).toContainText('The encryption allows 399,457 people')
  })
  await ben.enter(link, ada)
  await ada.hears('Ben')
  await ben.hears('Ada')

  await ada.panel('Rooms').click()
  for (const name of ['Add a room', 'Fill at random', 'Open the rooms']) await ada.button(name).click()
  await expect(ada.page.getByText('The rooms are open.')).toBeVisible()
  await ada.button('Speak to all rooms').click()
  await ada.hears()
  await ben.hears('Ada')
})
