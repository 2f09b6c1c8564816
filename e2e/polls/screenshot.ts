import { expect } from '@playwright/test'
import type { BrowserTab } from '../support/browser-tab.ts'
import type { ToneBot } from '../support/tone-bot.ts'

export async function shootPoll(
  host: BrowserTab,
  guests: ToneBot[],
  shoot: (name: string) => Promise<unknown>,
) {
  const { page } = host
  await host.panel('Polls').click()
  await page.getByLabel('Question').fill('Do we accept the offer?')
  await host.button('Start the poll').click()
  await page.getByRole('radio', { name: 'Yes' }).check()
  for (const [i, { participant }] of guests.entries()) {
    await participant.until(({ polls }) => polls.length > 0)
    participant.vote([0, 1, 0, 2, 0][i])
  }
  await host.button('Close and count').click()
  await expect(page.getByText('Your ballot was counted')).toBeVisible({ timeout: 20_000 })
  await shoot('poll')
}
