import { expect } from '@playwright/test'
import type { BrowserTab } from '../support/browser-tab.ts'
import type { ToneBot } from '../support/tone-bot.ts'

export async function shootPrivateLine(
  host: BrowserTab,
  guests: ToneBot[],
  shoot: (name: string) => Promise<unknown>,
) {
  const { page } = host
  await host.panel('People').click()
  await host.setOption('Private lines')
  await host.button('Call Cleo privately').click()
  const cleo = guests[1].participant
  const { lines } = await cleo.until((view) => view.lines.incoming.length > 0)
  cleo.lines.answer(lines.incoming[0].member)
  await expect(host.notices).toContainText('You are on a private line', { timeout: 20_000 })
  await page.mouse.move(0, 0)
  await shoot('line')
  await host.button('Hang up').click()
}
