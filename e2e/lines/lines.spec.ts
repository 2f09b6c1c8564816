import { RetrievalMethod, SWITCHBOARD_SETTINGS } from '@sotto/protocol'
import { earlier, openWith } from '../support/earlier-release.ts'
import { expect, test, TONES } from '../support/fixtures.ts'
import { levelOf } from '../support/tone-listener.ts'
import { LineBot } from './line-bot.ts'

const lineOf = ({ page }) => page.getByRole('region', { name: 'Private line' })

async function connect(caller, callee) {
  await caller.button(`Call ${callee.name} privately`).click()
  await callee.button(`Answer ${caller.name}`).click()
  await expect(lineOf(caller)).toContainText(`You are on a private line with ${callee.name}`)
  await expect(lineOf(callee)).toContainText(`You are on a private line with ${caller.name}`)
}

/**
 * The level of each named person's tone: `full`, `quiet` or `none`. `none` leaves room for the noise that
 * Opus adds.
 */
async function levels(listener, ...names) {
  const { samples, sampleRate } = listener.line ?? (await listener.speaker())
  return names.map((name) => {
    const amplitude = levelOf(TONES[name], samples, sampleRate, 0.003)
    return amplitude > 0.05
      ? 'full'
      : amplitude > 0.008 && amplitude < 0.02
        ? 'quiet'
        : amplitude < 0.003
          ? 'none'
          : '?'
  })
}

async function codeOf(tab) {
  await tab.button('Compare code').click()
  return tab.page.getByRole('dialog').locator('code').textContent()
}

test('two tabs talk on a private line, and the host and a bystander hear and see nothing of it @long', async ({
  server,
  openTab,
  admitBot,
}) => {
  const [ada, ben, cleo] = await Promise.all(['Ada', 'Ben', 'Cleo'].map((name) => openTab(name)))
  const link = await ada.host(server.url)
  await ada.setOption('Private lines')
  for (const guest of [ben, cleo]) await guest.enter(link, ada)
  // A fourth tab would leave two slow cores no time to play clean sound.
  const dev = await admitBot('Dev', link, ada)
  await ada.hears('Ben', 'Cleo', 'Dev')

  // The baseline: what the others' screens show when two people are only silent.
  const screens = async () => {
    const { people, lines } = dev.participant.view
    return [
      (await ada.page.locator('main').ariaSnapshot()).replaceAll(' speaking', ''),
      people.map(({ speaking, ...person }) => person),
      [lines.call, lines.incoming],
    ]
  }
  async function expectSilent(...names) {
    for (const name of names) await expect(ada.rosterEntry(name)).not.toContainText('speaking')
    await dev.participant.until(
      ({ people }) => !people.some((one) => one.speaking && names.includes(one.name)),
    )
  }
  const play = (on) =>
    Promise.all(
      [ben, cleo].map(({ page }) =>
        page.evaluate((enabled) => window.soundCard.tracks.forEach((track) => (track.enabled = enabled)), on),
      ),
    )
  await play(false)
  for (const name of ['Ben', 'Cleo']) await expect(ada.button(`Call ${name} privately`)).toBeEnabled()
  await expectSilent('Ben', 'Cleo')
  await ada.within('Host options', (dialog) =>
    expect(dialog).toContainText('Everyone downloads 0.09 Mbit/s more'),
  )
  await dev.participant.until(({ people }) => people.filter((one) => one.callable).length === 4)
  await expect(ada.button('Call Dev privately')).toBeEnabled()
  await expect(ada.page.locator('.speaking-now')).toHaveText(/Ada\W and \WDev\W$/)
  const silent = await screens()
  await play(true)

  await connect(ben, cleo)
  await expect
    .poll(() => levels(ben, 'Ada', 'Ben', 'Cleo', 'Dev'))
    .toEqual(['quiet', 'none', 'full', 'quiet'])
  await expect
    .poll(() => levels(cleo, 'Ada', 'Ben', 'Cleo', 'Dev'))
    .toEqual(['quiet', 'full', 'none', 'quiet'])
  await ada.hears('Dev')
  await dev.hears('Ada')
  await expect.poll(screens).toEqual(silent)
  await expectSilent('Ben', 'Cleo')
  await expect(ada.notices).not.toContainText(/private|calling/i)

  expect(await codeOf(ben)).toBe(await codeOf(cleo))
  for (const tab of [ben, cleo]) await tab.button('The codes match').click()
  await ben.button('Hang up').click()
  await expect(lineOf(cleo)).toContainText('Ben has hung up. The meeting does not hear you.')
  await ada.hears('Ben', 'Dev')
  await cleo.button('Back to the meeting').click()
  await ada.hears('Ben', 'Cleo', 'Dev')
})

test('a switchboard has only private lines, and warns when a contact’s key changes @long', async ({
  server,
  openTab,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben', { viewport: { width: 360, height: 700 } })]
  await ada.page.goto(server.url)
  await ada.button('New switchboard').click()
  await ada.join()
  const link = await ada.inviteLink()
  await ben.enter(link, ada)
  await expect(ben.page.getByText('Your line is ready')).toBeVisible()
  await ada.hears()

  await connect(ada, ben)
  await expect.poll(() => levels(ada, 'Ada', 'Ben')).toEqual(['none', 'full'])
  await expect(lineOf(ben)).toContainText('has not met their key before')
  await ben.expectAccessible()
  await ben.button('Mute the line').click()
  await expect.poll(() => levels(ada, 'Ben')).toEqual(['none'])
  await ada.button('Hang up').click()

  await ben.page.reload()
  await expect(ben.button('Call Ada privately')).toBeEnabled()
  await expect(ada.button('Call Ben privately')).toBeEnabled()
  await connect(ada, ben)
  await expect(lineOf(ben)).not.toContainText(/not met their key|not the key/)
  await expect(lineOf(ada)).not.toContainText('not the key')
  await ada.button('Hang up').click()
  const stored = await ben.page.evaluate(() =>
    JSON.stringify(Object.entries(localStorage).filter(([key]) => key.includes('contact'))),
  )
  expect(stored).toContain('sotto.contact-table')
  expect(stored).not.toContain('"Ada')
  await ben.button('Leave').click()
  const impostor = await openTab('Ben')
  await impostor.enter(link, ada)

  await connect(ada, impostor)
  await expect(lineOf(ada)).toContainText(/This is not the key that Ben had before.*The line is muted/)
  await expect.poll(() => levels(ada, 'Ben')).toEqual(['full'])
  expect(await levels(impostor, 'Ada')).toEqual(['none'])
  await ada.button('Unmute the line').click()
  await expect.poll(() => levels(impostor, 'Ada')).toEqual(['full'])
  await ada.button('Hang up').click()
  await impostor.button('Close').click()

  await impostor.button('Call Ada privately').click()
  await expect(ada.notices).toContainText('This is not the key that Ben had before.')
  await ada.expectAccessible()
  await ada.button('Decline Ben').click()
  await expect(lineOf(impostor)).toContainText('Ada has declined.')
})

test('each method of retrieval carries a call between bots @long', async ({ serve }) => {
  // The bots load the same machine, and the server would otherwise refuse FastPIR as too costly.
  const server = await serve(0, '--max-load-percent', '1000')
  using bots = new DisposableStack()
  const [ada, ben, cleo] = ['Ada', 'Ben', 'Cleo'].map((name) => bots.use(new LineBot(name)))
  const link = await ada.host(server.url, SWITCHBOARD_SETTINGS)
  await Promise.all([ben.join(link), cleo.join(link)])
  const [caller, callee] = [ben.participant, cleo.participant]
  await caller.until(
    ({ lines, people }) => lines.service && people.filter((one) => one.callable).length === 3,
  )
  await callee.until(({ me }) => me)
  caller.lines.call(callee.view.me.member)
  await callee.until(({ lines }) => lines.incoming.length > 0)
  callee.lines.answer(caller.view.me.member)

  for (const method of RetrievalMethod.options) {
    ada.participant.host.setPrivateLines(true, method)
    for (const bot of [ben, cleo])
      await bot.participant.until(({ lines }) => lines.service?.method === method)
    for (const bot of [ben, cleo]) bot.line.samples.length = 0
    await expect.poll(() => levels(ben, 'Ada', 'Ben', 'Cleo')).toEqual(['none', 'none', 'full'])
    await expect.poll(() => levels(cleo, 'Ada', 'Ben', 'Cleo')).toEqual(['none', 'full', 'none'])
  }
  expect(ada.line.samples).toEqual([])
})

test('a lost device closes a private line’s microphone too @long', async ({ server, openTab }) => {
  using ada = new LineBot('Ada')
  const ben = await openTab('Ben', { permissions: ['microphone'] })
  await ben.walkIn(await ada.host(server.url))
  await ada.hears('Ben')
  const loudest = () => Math.max(...ada.line.samples)
  ada.participant.host.setPrivateLines(true)
  await ben.button('Call Ada privately').click()
  const { lines } = await ada.participant.until((view) => view.lines.incoming.length > 0)
  ada.participant.lines.answer(lines.incoming[0].member)
  await expect.poll(loudest).toBeGreaterThan(0.05)

  await ben.page.evaluate(() => window.soundCard.tracks.at(-1).dispatchEvent(new Event('ended')))
  await expect(ben.button('Unmute the line')).toBeVisible()
  await expect.poll(loudest).toBeLessThan(0.003)
  await ben.button('Turn sound on').click()
  await expect.poll(loudest).toBeGreaterThan(0.05)
})

test('the server’s panel shows which seats have mailboxes @long', async ({ tabHosts: { ada } }) => {
  await ada.setOption('Private lines')
  await ada.showDetails('What the server sees')
  const side = ada.page.getByRole('region', { name: 'The server sees' })
  await expect(side.getByRole('row')).toContainText(['Seat', '1 (leads, host, mailbox)'])
})

test('contacts that an earlier release stored are recognised, and have the same code @long', async ({
  server,
  openTab,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  await openWith(earlier.host, ada, server)
  await expect(ada.button('Invite')).toBeVisible()
  await openWith(earlier.coHost, ben, server)
  await ben.hears('Ada')
  await ada.button('Call Ben privately').click()
  await ben.button('Answer Ada').click()
  for (const tab of [ada, ben]) {
    await expect(tab.notices).toContainText('You are on a private line')
    await expect(tab.notices).not.toContainText(/has not met their key|not the key/)
  }
  await lineOf(ada).getByRole('button', { name: /code/i }).click()
  await expect(ada.page.getByRole('dialog').locator('code')).toHaveText(earlier.contactCode)
})
