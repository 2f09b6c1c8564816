import { expect, test } from '../support/fixtures.ts'
import { lookAt, viewportOf } from '../support/looks.ts'

test('in a mediation the two sides never meet, and both mediators can work @long', async ({
  server,
  openTab,
  startBot,
}) => {
  const viewport = viewportOf(390)
  const [ada, eli, ben] = [
    await openTab('Ada', { viewport }),
    await openTab('Eli', { viewport, colorScheme: 'dark' }),
    await openTab('Ben', { viewport }),
  ]
  const toStage = async (tab) => viewport.width < 900 && tab.panel('Meeting').click()
  await eli.enter(await ada.host(server.url), ada)
  await eli.button('Mute').click()
  await ada.speakThroughMoves()
  await ada.panel('People').click()
  await ada.button('Make Eli a co-host').click()
  await expect(eli.notices).toContainText('You are now a co-host')
  const links = await ada.within(/^Invite$/, async () => {
    await ada.panel('Roll').click()
    await ada.page.getByText('Or paste rows').click()
    await ada.page.getByLabel('Rows').fill('name\troom\nBen\tTenant\nCleo\tLandlord')
    await ada.button('Import these rows').click()
    return (await ada.download('Save all personal links')).match(/http[^"]+/g)
  })
  await ada.panel('Rooms').click()
  await ada.page.getByLabel('Guests see only their own room').check()
  await ada.button('Open the rooms').click()

  const cleo = await startBot('Cleo', links[1], { bot: false })
  await ben.page.goto(links[0])
  await ben.button('Join').click()
  await expect(eli.button('Admit Ben to Tenant')).toBeVisible()
  await lookAt(eli, 'co-host-door')
  for (const name of ['Admit Cleo to Landlord', 'Admit Ben to Tenant']) await eli.button(name).click()
  await expect(ben.notices).toContainText('You are in Tenant, alone')
  await ben.speakThroughMoves()
  await ben.panel('People').click()
  await expect(ben.page.getByRole('region', { name: 'People' }).locator('.person .name')).toHaveText([
    'Ben',
    'Ada',
    'Eli',
  ])
  await lookAt(ben, 'own-room')

  await ada.button('Knock at Tenant').click()
  await ben.button('Not yet').click()
  await expect(ada.notices).toContainText('Tenant says: not yet.')
  await lookAt(ada, 'rooms')
  await ada.button('Knock at Tenant').click()
  await expect(ben.button('Come in')).toBeVisible()
  await lookAt(ben, 'knock')
  await ben.button('Come in').click()
  await ben.hears('Ada')
  await cleo.hears()

  await ada.say('The tenant’s offer\nis attached.', 'To Landlord')
  const draft = { name: 'offer <b>.html', mimeType: 'text/html', buffer: Buffer.from('<script>1</script>') }
  await ada.page.getByLabel('Send to').selectOption({ label: 'To Tenant' })
  await ada.page.locator('input[type=file]').setInputFiles(draft)
  await ada.button('Send').click()
  await ben.say('We could go higher', 'Only to Eli')
  expect(await ben.download('Download offer <b>.html')).toBe('<script>1</script>')
  await lookAt(ben, 'chat')
  await expect(eli.panel('Chat')).toContainText('1 new')
  await eli.panel('Chat').click()
  await expect(eli.chat).toHaveText('BenOnly to youWe could go higher')
  await expect(ada.chat).not.toContainText('higher')
  await expect
    .poll(() => cleo.participant.view.chat.map(({ text }) => text))
    .toEqual(['The tenant’s offer\nis attached.'])

  await ben.page.reload()
  await ben.panel('Chat').click()
  await expect(ben.chat).toContainText('We could go higher')
  cleo.participant.askForHelp()
  await eli.button('Go there').click()
  await eli.hears('Cleo')
  expect(cleo.participant.view.people.map(({ name }) => name)).toEqual(['Ada', 'Eli', 'Cleo'])

  await ada.panel('People').click()
  await lookAt(ada, 'people')
  await ada.button('More for Eli').click()
  await lookAt(ada, 'person')
  await ada.button('Hand over the lead').click()
  await expect(ada.notices).toContainText('You no longer lead')
  await ben.panel('People').click()
  for (const tab of [ada, ben]) await expect(tab.rosterEntry('Eli')).toContainText('leading')
  await cleo.participant.until(({ people }) => people.some(({ name, leader }) => leader && name === 'Eli'))
  await eli.panel('Rooms').click()
  await eli.closeRooms()
  await ben.speakThroughMoves()
  await cleo.hears('Ada', 'Ben')
  await expect(ada.notices).not.toContainText('Not known to be in force')
  await toStage(eli)
  await eli.button('End').click()
  await eli.button('End for everyone').click()
  expect(await ada.download('Minutes as CSV')).toMatch(/"Came","Ada"[^]*"Came","Cleo"/)
})
