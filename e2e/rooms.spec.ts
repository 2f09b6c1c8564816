import type { Locator, Page } from '@playwright/test'
import type { Participant } from '@sotto/client'
import type { BrowserTab } from './support/browser-tab.ts'
import { expect, test as base } from './support/fixtures.ts'

const test = base.extend<{
  twoRooms: {
    ada: BrowserTab
    ben: Participant
    cleo: Participant
    link: string
    page: Page
    banner: Locator
  }
}>({
  /** The rooms are open. Ada's tab hosts from the main room, Ben is in room 1, and Cleo is in room 2. */
  twoRooms: async ({ tabHosts: { ada, link }, silentGuests }, provide) => {
    await ada.button('Mute').click()
    const [ben, cleo] = await silentGuests(['Ben', 'Cleo'], link, ada)
    await ada.panel('Rooms').click()
    for (const [i, name] of ['Ben', 'Cleo'].entries()) {
      await ada.button('Add a room').click()
      await ada.place(name, `Room ${i + 1}`)
    }
    await ada.button('Open the rooms').click()
    await cleo.until(({ me }) => me.room === 2)
    await provide({ ada, ben, cleo, link, page: ada.page, banner: ada.page.getByLabel('Your room') })
  },
})

const textsOf = ({ view }) => view.chat.filter(({ mine }) => !mine).map(({ text }) => text)

/**
 * The leader's screen is one snapshot ahead of the others. This waits until a guest has seen the host in
 * their room.
 */
async function greet(guest, { page }) {
  await guest.until(({ me, people }) => people.find(({ host }) => host).room === me.room)
  guest.say('Hello')
  await expect(page.getByRole('log')).toContainText('Hello')
}

async function inRoomsPanel(tab, act) {
  await tab.panel('Rooms').click()
  await act()
  await tab.panel('Chat').click()
}

const visitRoom1 = (tab) => inRoomsPanel(tab, () => tab.button('Visit Room 1').click())

test('chat to everyone is shown in the banner, and goes back to the room after one message or a move @long', async ({
  twoRooms: { ada, ben, cleo, page, banner },
}) => {
  const [to, message] = [page.getByLabel('Send to'), page.getByLabel('Message', { exact: true })]
  await ada.panel('Chat').click()
  await to.selectOption('To everyone')
  await expect(banner).toContainText('Your next chat message goes to everyone')
  await ada.expectAccessible()
  await message.fill('Five more minutes')
  await message.press('Enter')
  await cleo.until(({ chat }) => chat.length === 1)
  await expect(to.locator(':checked')).toHaveText('To Main room')
  await expect(banner).not.toContainText('everyone')

  await to.selectOption('To everyone')
  await visitRoom1(ada)
  await expect(to.locator(':checked')).toHaveText('To Room 1')
  await greet(ben, ada)
  await message.fill('They would take less')
  await message.press('Enter')
  await expect.poll(() => textsOf(ben)).toEqual(['Five more minutes', 'They would take less'])
  expect(textsOf(cleo)).toEqual(['Five more minutes'])
})

test('a draft is held back when its room or its readers have changed @long', async ({
  twoRooms: { ada, ben, cleo, page, banner },
}) => {
  const message = page.getByLabel('Message', { exact: true })
  const warning = page.getByRole('region', { name: 'Chat' }).getByRole('alert')
  const rename = async (room, name) => {
    await page.getByLabel(`Name of room ${room}`).fill(name)
    await page.keyboard.press('Enter')
  }
  await visitRoom1(ada)
  await expect(banner).toContainText(/You are in Room 1, with .Ben/)
  await message.fill('For Ben alone')
  await ada.panel('Rooms').click()
  await rename(1, 'Union')
  await rename(2, 'Room 1')
  await visitRoom1(ada)
  await expect(banner).toContainText(/You are in Room 1, with .Cleo/)
  await message.press('Enter')
  await expect(warning).toContainText('You began this for')
  await expect(message).toHaveValue('For Ben alone')

  await message.clear()
  await message.fill('For Cleo alone')
  await inRoomsPanel(ada, () => ada.place('Ben', 'Room 1'))
  await expect(banner).toContainText(/with .Ben. and .Cleo/)
  await message.press('Enter')
  await expect(warning).toContainText(/Ben. came in after you began this/)
  await greet(ben, ada)
  await message.fill('For both')
  await message.press('Enter')
  for (const reader of [ben, cleo])
    await expect.poll(() => textsOf(reader).filter((text) => text !== 'Hello')).toEqual(['For both'])
})

test('while the host speaks to all rooms the banner says so, and names no room @long', async ({
  twoRooms: { ada, banner },
}) => {
  await ada.button('Speak to all rooms').click()
  await expect(banner).toContainText('You are speaking to all rooms.')
  await expect(banner).not.toContainText('Main room')
  await ada.expectAccessible()
  await ada.button('Visit Room 1').click()
  await expect(banner).toContainText('You are in Room 1')
  await expect(ada.button('Speak to all rooms')).toBeVisible()
})

test('closing the rooms asks first, and counts down on every screen until it is cancelled @long', async ({
  twoRooms: { ada, ben, link, page },
  openTab,
}) => {
  const dev = await openTab('Dev')
  await dev.page.goto(link)
  await dev.join()
  await ada.button('Admit Dev to Main room').click()
  await ada.button('Close the rooms').click()
  await expect(page.getByRole('dialog')).toContainText('Close the rooms?')
  await ada.button('Close in 30 seconds').click()
  for (const tab of [ada, dev]) {
    await expect(tab.notices).toContainText('The rooms are about to close')
    await expect(tab.page.getByRole('timer')).toContainText(/0:[0-3]\d left/)
  }
  await ada.button('Keep the rooms open').click()
  await expect(dev.notices).not.toContainText('about to close')
  expect(ben.view.me.room).toBe(1)

  await ada.closeRooms()
  await ben.until(({ me }) => me.room === 0)
})

test('a timer warns before its end, and then closes the rooms @long', async ({
  botHosts: { ada, ben, link },
}) => {
  await ben.walkIn(link)
  const { host } = ada.participant
  host.addRoom()
  host.shuffle()
  host.openRooms()
  host.setTimer(10)
  await expect(ben.page.getByRole('timer')).toBeVisible()
  await expect(ben.notices).not.toContainText('about to close')
  host.setTimer(0.9)
  await expect(ben.notices).toContainText('The rooms are about to close')
  host.setTimer(0.01)
  await expect(ben.page.getByLabel('Your room')).toHaveCount(0)
  await expect(ben.notices).not.toContainText('about to close')
})

test('Admit says which room, and Fill at random leaves a bot where it is @long', async ({
  twoRooms: { ada, ben, link, page },
  startBot,
}) => {
  await startBot('Recorder', link, { deaf: true })
  const admit = ada.button('Admit Recorder to Main room')
  await expect(admit.getByText('to Main room')).toBeVisible()
  await ada.expectAccessible()
  await admit.click()
  await ada.place('Ben', 'Main room')
  await ben.until(({ me }) => me.room === 0)
  for (const name of ['Fill at random', 'Move everyone']) await ada.button(name).click()
  await expect(page.getByRole('group', { name: 'Main room' }).getByRole('listitem')).toHaveText([
    'Ada',
    'Recorder',
  ])
})
