import { expect, test } from './support/fixtures.ts'

test('each tab hears the others and not itself, as people come and go beside a second meeting @long', async ({
  tabHosts: { ada, link },
  server,
  openTab,
  admitBot,
}) => {
  const ben = await openTab('Ben')
  await ben.enter(link, ada)
  const cleo = await admitBot('Cleo', link, ada)
  await ada.hears('Ben', 'Cleo')
  await ben.hears('Ada', 'Cleo')
  await cleo.hears('Ada', 'Ben')
  await expect(ada.rosterEntry('Ben')).toContainText('speaking')

  const dev = await openTab('Dev')
  await test.step('a fourth is heard only once admitted', async () => {
    await dev.page.goto(link)
    await dev.join()
    await expect(dev.page.getByRole('heading')).toContainText('Waiting for the host')
    await dev.hears()
    await ada.hears('Ben', 'Cleo')
    await ada.button('Admit Dev').click()
    await dev.hears('Ada', 'Ben', 'Cleo')
    await ben.hears('Ada', 'Cleo', 'Dev')
  })

  await test.step('one leaves, and the microphone is released', async () => {
    await ben.button('Leave').click()
    await expect(ben.page.getByRole('heading')).toHaveText('You left the meeting.')
    expect(await ben.microphones()).toEqual(['ended'])
    await ada.hears('Cleo', 'Dev')
    await expect(dev.rosterEntry('Ben')).toHaveCount(0)
    await ben.page.close()
  })

  await test.step('a second meeting hears none of it', async () => {
    const eli = await openTab('Eli')
    const fay = await admitBot('Fay', await eli.host(server.url), eli)
    await eli.hears('Fay')
    await fay.hears('Eli')
    await cleo.hears('Ada', 'Dev')
  })
})

test('a self-mute holds through a reload, and nobody is admitted twice @long', async ({
  server,
  openTab,
}) => {
  const ada = await openTab('Ada')
  // A second tab in the host's own browser, which is how most people first try Sotto.
  const ben = await openTab('Ben', { context: ada.page.context() })
  await ben.enter(await ada.host(server.url), ada)
  await ada.hears('Ben')

  await ben.button('Mute').click()
  await ada.hears()
  await expect(ada.rosterEntry('Ben')).toContainText('muted')

  await ben.page.reload()
  await ben.hears('Ada')
  await ada.hears()
  await ben.button('Unmute').click()
  await ada.hears('Ben')
  await expect(ada.rosterEntry('Ben')).toHaveCount(1)

  await ada.page.reload()
  await ada.hears('Ben')
  await ben.hears('Ada')

  await ada.button('End').click()
  await ada.button('End for everyone').click()
  await expect(ben.page.getByRole('heading', { level: 1 })).toHaveText('This meeting has ended.')
  await ben.page.reload()
  await expect(ben.page.getByRole('alert')).toHaveText('This meeting has ended.')
})

test('a meeting runs at the settings chosen under Advanced, and a guest can come in muted @long', async ({
  server,
  openTab,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  const link = await ada.host(server.url, async (page) => {
    await page.getByText('Advanced').click()
    await expect(page.getByRole('status')).toContainText('0.53 Mbit/s up and 0.92 Mbit/s down')
    await page.getByLabel('Sample rate').selectOption('48 kHz')
    await page.getByLabel('Batch time').selectOption('20 ms')
    await page.getByLabel('Security level').selectOption('256 bits')
    await expect(page.getByRole('status')).toContainText('1.58 Mbit/s up and 3.40 Mbit/s down')
  })
  await ben.page.goto(link)
  await expect
    .poll(() => ben.page.getByLabel('Microphone level').evaluate((meter) => meter.value))
    .toBeGreaterThan(0.5)
  await ben.page.getByLabel('Microphone on').uncheck()
  await ben.join()
  await ada.button('Admit Ben').click()
  await ben.hears('Ada')
  await ada.hears()
  await ben.within('Security code', (dialog) => expect(dialog).toContainText('256 bits'))
  await ben.button('Unmute').click()
  await ada.hears('Ben')
})
