import { expect, test } from '../support/fixtures.ts'

test('chat opens at its newest message, keeps its place and its draft, and cuts no text', async ({
  botHosts: { ada, ben, link },
}) => {
  const { page } = ben
  const field = page.getByLabel('Message', { exact: true })
  await page.setViewportSize({ width: 700, height: 1000 })
  await ben.walkIn(link)
  await ada.hears('Ben')
  for (const text of ['First', `Long${'\n.'.repeat(60)}`, 'Last']) ada.participant.say(text)
  await expect(ben.panel('Chat')).toContainText('3 new')
  await ben.panel('Chat').click()
  await expect(ben.chat.getByText('Last')).toBeInViewport()

  await ben.chat.press('Home')
  await expect.poll(() => ben.chat.evaluate(({ scrollTop }) => scrollTop)).toBe(0)
  const draft = 'Two\nlines'.padEnd(1143, '!')
  await field.fill(draft)
  ada.participant.say('Later')
  await expect(ben.chat).toContainText('Later')
  await page.setViewportSize({ width: 1000, height: 700 })
  await expect(ben.chat.getByText('First')).toBeInViewport()
  await ben.button('Send').click()
  await expect(page.getByRole('alert')).toContainText(/1,?000/)
  await expect(field).toHaveValue(draft)
})
