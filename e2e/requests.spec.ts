import { expect, test } from './support/fixtures.ts'
import { recordRequests } from './support/record-requests.ts'

test('a tab fetches nothing once it has joined, whatever its user does @long', async ({
  botHosts: { ada, ben, link },
  silentGuests,
}) => {
  const { page } = ben
  await silentGuests(['Cleo'], link)
  await ben.walkIn(link)
  await ada.participant.until(({ people }) => people.length === 3)
  await ben.hears('Ada')
  const requests = await recordRequests(ben)

  for (const tab of await page.getByRole('tab').all()) {
    await tab.click()
    await expect(page.getByRole('tabpanel').filter({ visible: true })).not.toBeEmpty()
  }
  for (const name of ['Mute', 'Unmute', 'Raise hand', 'Lower hand', 'Settings', 'Play a test sound'])
    await ben.button(name).click()
  await page.getByLabel('Noise suppression').uncheck()
  await ben.button('Done').click()
  for (const name of ['Connection', 'What the server sees']) await ben.showDetails(name)
  await ben.say('Γειά 你好 👋')
  await test.step('a change of language keeps a draft', async () => {
    await page.getByLabel('Message', { exact: true }).fill('Half a thought')
    await page.locator('.language select').selectOption('de')
    await expect(page.getByRole('combobox', { name: 'Sprache' })).toBeVisible()
    await expect(page.locator('textarea')).toHaveValue('Half a thought')
    for (const language of ['ar', 'en']) await page.locator('.language select').selectOption(language)
  })
  await ada.participant.until(({ chat }) => chat.length > 0)
  await ben.button('Leave').click()
  await expect(ben.button('Rejoin')).toBeVisible()
  expect(requests).toEqual([])
})
