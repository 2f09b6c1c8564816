import { expect, test } from './support/fixtures.ts'

test('the server’s panel shows the audience and the host’s seat @long', async ({
  tabHosts: { ada, link },
  server,
  silentGuests,
}) => {
  await ada.page.getByLabel('Audience on entry').check()
  await silentGuests(['Ben'], link, ada)
  await ada.showDetails('What the server sees')
  const side = ada.page.getByRole('region', { name: 'The server sees' })
  await expect(side).toContainText('Audience1 of 2 seats')
  await expect(side.getByRole('row')).toContainText(['Seat', '1 (leads, host)', '2 (audience'])
  await expect(side).toContainText(`by a page of ${new URL(server.url).origin}`)
  await ada.expectAccessible()

  await ada.panel('People').click()
  await ada.button('Invite Ben to speak').click()
  await ada.showDetails('What the server sees')
  await expect(side).toContainText('Audiencenone')
})
