// Draws the pictures in docs/images from a real meeting: `npm run screenshots`.
import { fileURLToPath } from 'node:url'
import { chromium, expect } from '@playwright/test'
import { CHROMIUM } from '../testbed/processes/chromium.ts'
import { spawnServer } from '../testbed/processes/sotto-server.ts'
import { shootPrivateLine } from './lines/screenshot.ts'
import { shootPoll } from './polls/screenshot.ts'
import { BrowserTab } from './support/browser-tab.ts'
import { installFakeSoundCard } from './support/fake-sound-card.ts'
import { ToneBot } from './support/tone-bot.ts'
import { TONES } from './support/tone-listener.ts'

const server = await spawnServer()
const browser = await chromium.launch(CHROMIUM)
const page = await browser.newPage({ viewport: { width: 1200, height: 800 } })
await page.addInitScript(installFakeSoundCard, TONES.Ada)
const host = new BrowserTab(page, 'Ada')
const shoot = (name) =>
  page.screenshot({ path: fileURLToPath(new URL(`../docs/images/${name}.png`, import.meta.url)) })

await page.goto(server.url)
await page.getByText('Your meetings').click()
await page.getByLabel('Title').fill('Pay talks, second round')
await host.button('Make a link').click()
await host.button('Start Pay talks, second round').click()
await host.join()
const link = await host.inviteLink()
await host.button('Pin a text').click()
await page
  .getByLabel('Text', { exact: true })
  .fill('Motion: that we accept 4% from April, and a 37-hour week.')
await host.button('Pin it').click()
await host.speakThroughMoves()
const guests = ['Ben', 'Cleo', 'Dev', 'Eli', 'Fay'].map((name) => new ToneBot(name))
for (const guest of guests) {
  await guest.join(link, { bot: false, muted: guest.name !== 'Ben' })
  if (guest.name !== 'Fay') await host.button(`Admit ${guest.name}`).click()
}
await host.button('Mute Eli').click()
await expect(host.rosterEntry('Eli')).toContainText('enforced')
guests[1].participant.raiseHand()
await expect(page.getByRole('region', { name: 'Speakers’ list' })).toContainText('Cleo')
guests[2].participant.raiseHand()
guests[2].participant.say('Can we take ten minutes in separate rooms?')
await expect(host.panel('Chat')).toContainText('1 new')
await page.mouse.move(0, 0)
await shoot('meeting')

await host.button('Admit Fay').click()
await host.panel('Rooms').click()
for (const [i, name] of ['Union', 'Employer'].entries()) {
  await host.button('Add a room').click()
  await page.getByLabel(`Name of room ${i + 1}`).fill(name)
}
await host.button('Fill at random').click()
await host.button('Open the rooms').click()
await expect(page.getByText('The rooms are open')).toBeVisible()
await shoot('rooms')

await host.showDetails('What the server sees')
await expect(page.getByText('the main room and up to 2 more')).toBeVisible()
await shoot('server')

await host.panel('Rooms').click()
await host.closeRooms()
await shootPrivateLine(host, guests, shoot)
await shootPoll(host, guests, shoot)

for (const guest of guests) guest.participant.leave()
await browser.close()
await server.stop()
