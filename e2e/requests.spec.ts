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
  await page.getByRole('button', { name: 'Security code' }).click()
  await ben.button('Close').click()
  await page.getByLabel('Message', { exact: true }).fill('Γειά 你好 👋')
  await ben.button('Send').click()
  await ada.participant.until(({ chat }) => chat.length > 0)
  await ben.button('Leave').click()
  await expect(ben.button('Rejoin')).toBeVisible()
  expect(requests).toEqual([])
})
