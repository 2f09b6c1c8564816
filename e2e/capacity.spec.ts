import { Roster } from '@sotto/client/testing'
import { patchGetter } from '../testbed/patch.ts'
import { expect, test } from './support/fixtures.ts'

test('a host sees how many places are left, and people past the limit go on waiting @long', async ({
  serve,
  openTab,
  silentGuests,
}) => {
  const [{ url }, ada] = [await serve(0, '--max-people', '3'), await openTab('Ada')]
  const link = await ada.host(url)
  const guests = []
  // One at a time, since places go in the order of knocking.
  for (const name of ['Ben', 'Cleo', 'Dev']) {
    guests.push(...(await silentGuests([name], link)))
    await expect(ada.button(`Admit ${name}`)).toBeVisible()
  }
  await expect(ada.page.getByText('2 places are left.')).toBeVisible()
  await ada.button('Let everyone in').click()
  await expect(ada.button('Admit Dev')).toBeDisabled()
  expect(guests[2].view.phase).toBe('waiting')
})

test('a host on a slow uplink is told how long the rooms and a mute will take @long', async ({
  openTab,
  proxyFor,
  silentGuests,
}) => {
  const ada = await openTab('Ada')
  const proxy = await proxyFor(ada, {})
  const link = proxy.direct(await ada.host(proxy.url))
  await silentGuests('BCDEFGHIJKLMNOP'.split(''), link)
  await expect(ada.page.getByText('15 people are waiting')).toBeAttached()
  await ada.button('Let everyone in').click()
  await expect(ada.rosterEntry('P').first()).toBeAttached()
  proxy.set({ upMbits: 1 })
  await ada.openRoomFor('B')
  await expect(ada.page.getByText(/About \d+ s to go/)).toBeVisible()
  await ada.panel('People').click()
  await ada.button('Mute C').click()
  await expect(ada.notices).toContainText('will enforce your latest mutes in about')
})

test('a guest is told when the main room is too large to be sealed @long', async ({ botHosts }) => {
  const { ben, link } = botHosts
  await ben.walkIn(link)
  using cleanup = new DisposableStack()
  cleanup.defer(patchGetter(Roster.prototype, 'speakerCount', () => 252))
  await expect(ben.notices).toContainText(/sealed/)
  await ben.hears('Ada')
})
