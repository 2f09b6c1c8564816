// A screen shows what is in force, whatever the network or the server does.
import { Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { parseInvite } from '@sotto/protocol'
import { expect, test } from './support/fixtures.ts'
import { interceptSocket } from './support/intercept-socket.ts'

const storedIn = ({ page }) => page.evaluate(() => Object.fromEntries(Object.entries(localStorage)))

/** Opens the meeting's lobby in another browser that has the same stored keys. */
async function otherDevice(openTab, stored, link) {
  const tab = await openTab('Ada')
  await tab.page.goto(new URL('healthz', link).href)
  await tab.page.evaluate((items) => void Object.assign(localStorage, items), stored)
  await tab.page.goto(link)
  return tab
}

test('End during a reconnection is shown as pending, and then carried out @long', async ({
  server,
  openTab,
  silentGuests,
}) => {
  const ada = await openTab('Ada')
  const socket = await interceptSocket(ada)
  const [ben] = await silentGuests(['Ben'], await ada.host(server.url), ada)
  await socket.cut()
  await expect(ada.notices).toContainText('The connection was lost')
  await ada.button('End').click()
  await ada.button('End for everyone').click()
  await expect(ada.notices).toContainText(/Not done yet: .*End the meeting/)
  await ada.expectAccessible()
  socket.down = false
  await expect(ada.page.getByRole('heading', { level: 1 })).toHaveText('This meeting has ended.')
  await expect(ada.page.getByRole('alert')).toHaveCount(0)
  await expect.poll(() => ben.view.ending?.reason).toBe('ended')
})

test('a host’s old device is told that it was replaced, stays out, and shows the order that failed @long', async ({
  server,
  openTab,
  silentGuests,
}) => {
  const first = await openTab('Ada')
  const socket = await interceptSocket(first)
  const link = await first.host(server.url)
  const [ben] = await silentGuests(['Ben'], link, first)
  const stored = await storedIn(first)
  await socket.cut()
  await expect(first.notices).toContainText('The connection was lost')
  await first.button('Mute Ben').click()

  const second = await otherDevice(openTab, stored, link)
  await second.join()
  await expect(second.rosterEntry('Ben')).toBeVisible()
  await second.setOption('Lock meeting')
  socket.down = false
  await expect(first.page.getByRole('alert')).toContainText([
    'You joined this meeting from another tab or device',
    /Not known to be in force: .*Mute Ben/,
  ])
  expect(await first.microphones()).not.toContain('live')
  await first.expectAccessible()
  await second.expectOption('Lock meeting')
  expect(ben.view.me.hostMuted).toBe(false)
})

test('a host whose stored keys are older than the invite link is told what may be lost @long', async ({
  server,
  openTab,
  silentGuests,
}) => {
  const first = await openTab('Ada')
  const link = await first.host(server.url)
  const stored = await storedIn(first)
  await first.replaceLink()
  await expect(first.page.getByLabel('Invite link')).not.toHaveValue(link)
  const newLink = await first.inviteLink()
  await first.button('Leave').click()

  const second = await otherDevice(openTab, stored, link)
  await second.join()
  await expect(second.button('Invite')).toBeVisible()
  await silentGuests(['Ben'], newLink)
  await expect(second.notices).toContainText('a link that this device does not know')
  await second.expectAccessible()
  await second.button('Dismiss').click()
  await expect(second.notices).not.toContainText('does not know')
})

test('a known member under a new name has to knock, and someone who is away can be removed @long', async ({
  tabHosts: { ada, link },
  silentGuests,
}) => {
  const [ben, cleo] = await silentGuests(['Ben', 'Cleo'], link, ada)
  const comeBack = async ({ guestRecord }, name) =>
    Participant.join(await nodePlatform({}), parseInvite(link), { name, deaf: true }, guestRecord)
  const away = ada.page.getByRole('region', { name: 'Away' }).getByRole('listitem')
  ben.leave()
  await expect(away).toHaveText(['Ben'])
  cleo.leave()
  await expect(away).toHaveText(['Cleo', 'Ben'])

  const renamed = await comeBack(ben, 'Ada')
  await expect(ada.page.getByRole('region', { name: 'Waiting' })).toContainText('was here as Ben')
  await ada.expectAccessible()
  renamed.leave()

  await ada.remove('Cleo')
  await expect(away).toHaveText(['Ben'])
  const removed = await comeBack(cleo, 'Cleo')
  await expect.poll(() => removed.view.ending?.reason).toBe('removed')
})

test('a guest is told who has left with the key, until their own audio uses a new one @long', async ({
  botHosts: { ben, link },
  silentGuests,
}) => {
  const [cleo] = await silentGuests(['Cleo'], link)
  await ben.walkIn(link)
  await ben.hears('Ada')
  await expect(ben.rosterEntry('Cleo')).toBeVisible()
  const before = await ben.securityCode()
  await ben.expectNoticeAfter(() => cleo.leave(), /Cleo. has left, and still holds the key/)
  await expect(ben.notices).not.toContainText('key')
  expect(await ben.securityCode()).not.toBe(before)
})

test('an unsigned “removed” or “ended” from the server is shown as a lost connection @long', async ({
  botHosts: { ada, ben, link },
}) => {
  const socket = await interceptSocket(ben)
  await ben.walkIn(link)
  for (const reason of ['removed', 'ended']) {
    await ada.hears('Ben')
    socket.down = true
    socket.inject({ type: 'closed', reason })
    await expect(ben.notices).toContainText('The connection was lost')
    await ada.hears()
    socket.down = false
  }
  await ben.hears('Ada')
})

test('a message for a room that closes before it arrives is marked as not sent @long', async ({
  botHosts: { ada, ben, link },
}) => {
  const socket = await interceptSocket(ben)
  await ben.walkIn(link)
  const { host } = ada.participant
  host.addRoom()
  host.shuffle()
  host.openRooms()
  await expect(ben.page.getByLabel('Your room')).toContainText('You are in Room 1')

  // Chat travels in statuses, which answer heartbeats. Without heartbeats the message waits in the tab.
  socket.passes = ({ type }) => type !== 'heartbeat'
  await ben.say('For this room only. '.repeat(20))
  host.closeRooms()
  await expect(ben.page.getByLabel('Your room')).toHaveCount(0)
  socket.passes = () => true
  await expect(ben.page.getByRole('log')).toContainText('not sent: its readers had changed')
  expect(ada.participant.view.chat).toEqual([])
})
