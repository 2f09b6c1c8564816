import { expect, test } from '../support/fixtures.ts'
import { lookAt, viewportOf } from '../support/looks.ts'
import { botsVote, pollIn } from '../polls/poll-screen.ts'

const OTHERS = Array.from({ length: 23 }, (_, i) => `Member ${String.fromCharCode(65 + i)}`)
/** As a German spreadsheet saves it, with a title, one bad row, and a member who is represented. */
const ROLL = [
  '\ufeffBranch 12;;',
  'Name;Weight;Proxy',
  'Ada;1;',
  'Ben;2;',
  ...OTHERS.map((name) => `${name};1;`),
  'Zoë;two;',
  'José;1;Ben',
].join('\r\n')

test('a general meeting of 25 needs no paper, from the invitation to the minutes @long', async ({
  browser,
  server,
  openTab,
  silentGuests,
}) => {
  const viewport = viewportOf(1280)
  const [ada, ben] = [
    await openTab('Ada', { viewport }),
    await openTab('Ben', { viewport, colorScheme: 'dark' }),
  ]
  const { page } = ada
  const toStage = async (tab) => viewport.width < 900 && tab.panel('Meeting').click()

  await page.goto(server.url)
  await page.getByText('Your meetings').click()
  await page.getByLabel('Title').fill('General meeting <12>')
  await ada.button('Make a link').dblclick()
  await ada.button('Prepare General meeting <12>').click()
  await page.getByLabel('Date and time').fill('2030-03-05T19:00')
  await page.getByLabel('Agenda', { exact: true }).fill('1. Pay\n2. Hours: https://example.org/hours.')
  await ada.button('Save').click()
  await ada.panel('Roll').click()
  await page
    .getByLabel('Import a roll')
    .setInputFiles({ name: 'roll.csv', mimeType: 'text/csv', buffer: Buffer.from(ROLL) })
  await expect(page.getByRole('alert')).toContainText('Row 28, Zoë: Its weight, “two”')
  await page.getByLabel('Quorum').fill('14')
  await ada.button('Set the quorum').click()
  await lookAt(ada, 'roll')
  const links = (await ada.download('Save all personal links')).match(/http[^"]+/g)
  await ada.panel('Invitation').click()
  expect(await ada.download('Calendar file')).toContain('SUMMARY:General meeting <12>')
  await expect(page.getByLabel('Invitation to paste')).toHaveValue(/March 5, 2030[^]*join#[^]*1\. Pay/)
  await lookAt(ada, 'invitation')
  await page.keyboard.press('Escape')
  await expect(page.getByText('Your meetings (1)')).toBeVisible()

  await ben.page.goto(links[1])
  await expect(ben.page.getByText('General meeting <12>')).toBeVisible()
  await expect(ben.page.getByLabel('Your name')).toHaveValue('Ben')
  await lookAt(ben, 'lobby')
  await ben.button('Join').click()
  await ada.button('Start General meeting <12>').click()
  await ada.join()
  await ada.button('Leave a note').click()
  await page.getByLabel('Note', { exact: true }).fill('We begin at five past')
  await ada.button('Show it').click()
  await expect(ben.page.getByText('We begin at five past')).toBeVisible()
  await lookAt(ben, 'waiting')
  const members = []
  for (const [i, name] of OTHERS.entries()) members.push(...(await silentGuests([name], links[i + 2])))
  const door = page.getByRole('region', { name: 'Waiting' })
  await expect(door.getByRole('heading')).toContainText('24')
  await ada.button('Show all').click()
  await lookAt(ada, 'door')
  await page.getByLabel('Find someone who waits').fill('ben')
  await expect(door.getByRole('listitem')).toHaveText(/^Ben link of Ben/)
  await ada.button('Admit Ben').click()
  await expect(door).toBeFocused()
  await expect(page.getByRole('button', { name: '4 of 27 · No quorum' })).toBeVisible()
  await page.getByLabel('Find someone who waits').clear()
  await ada.button('Let everyone in').click()
  await expect(page.getByRole('button', { name: '27 of 27 · Quorum reached' })).toBeVisible()
  await expect(ben.page.getByRole('link', { name: 'https://example.org/hours', exact: true })).toBeVisible()

  await ada.button('Pin a text').click()
  await page.getByLabel('Text', { exact: true }).fill('Motion: that we accept the offer')
  await ada.button('Pin it').click()
  await ada.button('Time limit').click()
  await page.getByLabel('Minutes for each speaker').fill('2')
  await ada.button('Set the limit').click()
  await members[0].until(({ me }) => me)
  members[0].raiseHand()
  const list = ben.page.getByRole('region', { name: 'Speakers’ list' }).getByRole('listitem')
  await expect(list).toHaveText(['1Member A'])
  await ben.button('Raise hand').click()
  await ada.button('Move Ben up').click()
  await expect(list).toHaveText([/^1Ben/, '2Member A'])
  await ada.button('Call next').click()
  await expect(ben.notices).toContainText('It is your turn to speak.')
  await expect(ben.page.getByRole('timer')).toContainText(/1:\d\d left/)
  await expect(page.locator('.announcements')).toContainText(/Ben. has raised a hand.*It is the turn of Ben/)
  await ada.hears('Ben')
  await lookAt(ben, 'speaking')
  await lookAt(ada, 'chairing')
  await ada.button('Lower all').click()

  await ada.panel('Polls').click()
  await page.getByLabel('Question').fill('Accept the offer?')
  await page.getByLabel('Show of hands').check()
  await ada.button('Start the poll').click()
  await ben.button('Show the poll').click()
  await ben.page.getByRole('radio', { name: 'Yes' }).check()
  await botsVote(
    'Accept the offer?',
    members,
    OTHERS.map((_, i) => Number(i < 3)),
  )
  await expect(pollIn(ada)).toContainText('25 of 26 have voted')
  await lookAt(ben, 'voting')
  await ada.button('Close and count').click()
  await expect(pollIn(ben)).toContainText(/Carried.*27 were present, and the quorum is 14/)
  await toStage(ada)

  await ada.button('End').click()
  await lookAt(ada, 'ending')
  const minutes = await ada.download('Minutes to print')
  await ada.button('End for everyone').click()
  await lookAt(ada, 'ended')
  expect(await ada.download('Minutes as CSV')).toMatch(/"José","By proxy: Ben",1[^]*"Yes","",23/)
  await using printed = await browser.newPage()
  await printed.setContent(minutes)
  await expect(printed.getByRole('heading', { level: 1 })).toHaveText('Minutes: General meeting <12>')
  await expect(printed.locator('body')).toContainText(
    /1\. Pay.*Quorum reached.*Came\s*Member W.*that we accept.*Carried/s,
  )
})
