import { expect, test } from '../support/fixtures.ts'
import { recordRequests } from '../support/record-requests.ts'
import { botsVote, pollIn, resultIn } from './poll-screen.ts'

const MOTION = 'Change the rules?'
const PASSPHRASE = 'correct horse battery staple'

test('a chair who writes decimal commas holds a drafted motion, a weighted number poll and a show of hands @long', async ({
  server,
  openTab,
  silentGuests,
}) => {
  const ada = await openTab('Ada', { locale: 'nl-NL' })
  const { page } = ada
  const form = page.getByRole('form', { name: 'New poll' })

  await test.step('a draft is forgotten with its meeting, and comes back with the keys', async () => {
    await page.goto(server.url)
    await page.getByText('Your meetings').click()
    await page.getByLabel('Title').fill('Branch')
    await ada.button('Make a link').click()
    await ada.button('Draft polls for Branch').click()
    await page.getByLabel('Question').fill('x'.repeat(201))
    await ada.button('Save the draft').click()
    await expect(page.getByRole('alert')).toContainText('The question has 201 characters')
    await page.getByLabel('Question').fill(MOTION)
    await page.getByText('Rule and quorum').click()
    await page.getByLabel('Majority needed').selectOption('Two thirds')
    await page.getByLabel('Quorum').fill('4')
    await ada.button('Save the draft').click()
    await expect(ada.button(`Edit ${MOTION}`)).toBeVisible()
    await ada.expectAccessible()
    await ada.button('Close').click()

    await ada.button('Export keys').click()
    for (const label of ['Passphrase', 'The same again']) await page.getByLabel(label).fill(PASSPHRASE)
    const buffer = Buffer.from(await ada.download('Save the file'))
    await ada.button('Close').click()
    await ada.button('Forget Branch').click()
    await ada.button('Forget it').click()
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(MOTION)
    await ada.button('Import keys').click()
    await page
      .getByLabel('Key file')
      .setInputFiles({ name: 'keys.json', mimeType: 'application/json', buffer })
    await page.getByLabel('Passphrase').fill(PASSPHRASE)
    await ada.button('Unlock and import').click()
    await expect(page.getByRole('dialog')).toContainText('Imported')
    await ada.button('Close').click()
  })

  await ada.button('Start Branch').click()
  await ada.join()
  await ada.panel('Polls').click()
  await expect(form).toContainText('With fewer, use a show of hands')
  const bots = await silentGuests(
    ['Ben', 'Cleo', 'Dev', 'Eli'],
    await page.getByLabel('Invite link').inputValue(),
    ada,
  )

  await test.step('exactly two thirds carry the motion', async () => {
    await ada.button(`Use ${MOTION}`).click()
    await page.getByText('Roll, proxies and tellers').click()
    await page.getByLabel('Eli votes').uncheck()
    await page.getByLabel('Eli is a teller').uncheck()
    await ada.button('Start the poll').click()
    await page.getByRole('radio', { name: 'Yes' }).check()
    await botsVote(MOTION, bots, [0, 1, 2])
    await ada.button('Close and count').click()
    await expect(pollIn(ada).getByText('Carried', { exact: true })).toBeVisible()
    await expect(resultIn(ada)).toHaveText([/Yes\s*2 66,7%/, /No\s*1 33,3%/, /Abstain\s*1\s*$/])
    await expect(pollIn(ada)).toContainText('Percentages are of the 3 votes cast, not counting abstentions.')
  })

  await test.step('the next poll has the same roll and tellers, and reads numbers in German', async () => {
    await ada.button('New poll').click()
    await expect(form).toContainText(/Not on the roll: .Eli./)
    await expect(form).toContainText(/The tellers are .Ben., .Cleo., and .Dev.\./)
    await page.getByLabel('Question').fill('What rise?')
    await page.getByLabel('Answer').selectOption('A number, for an average')
    await expect(page.getByLabel('Step')).toHaveValue('0,1')
    await page.getByText('Roll, proxies and tellers').click()
    await page.getByLabel('Weighted').check()
    await page.getByLabel('Weight of Ben').fill('1,5')
    await ada.button('Start the poll').click()
    await expect(form.getByRole('alert')).toHaveText(
      'The weight of Ben must be a whole number, and at least 1.',
    )
    await page.getByLabel('Weight of Ben').fill('4')
    await expect(form).toContainText(/will show how .Ben. voted/)
    await ada.expectAccessible()
    await ada.button('Start the poll').click()

    const number = page.getByLabel('Your number')
    await number.fill('2')
    await number.fill('2.5')
    await expect(pollIn(ada)).toContainText(
      'Your vote is not a number as this browser’s language writes them',
    )
    await expect(pollIn(ada)).toContainText('You have not voted.')
    await number.fill('2,5')
    await botsVote('What rise?', bots, [3, 8])
    await ada.button('Close and count').click()
    await expect(pollIn(ada)).toContainText('a sum of 22,5, divided by a weight of 6')
    await expect(resultIn(ada)).toHaveText([/Average, from 0 to 10\s*3,75$/])
  })

  await test.step('a show of hands names each hand at once, and can be run again', async () => {
    await ada.button('New poll').click()
    await page.getByLabel('Question').fill('Adjourn?')
    await page.getByLabel('Show of hands').check()
    await ada.button('Start the poll').click()
    await expect(pollIn(ada)).toContainText('A show of hands is not secret.')
    await page.getByRole('radio', { name: 'Yes' }).check()
    await botsVote('Adjourn?', bots, [1, 0])
    await expect(page.getByRole('region', { name: 'Hands' })).toContainText(
      /Yes \(2\).Ada. and .Cleo.No \(1\).Ben./,
    )
    await ada.expectAccessible()
    await ada.button('Close and count').dblclick()
    await expect(pollIn(ada)).toContainText('Not carriedYes has 2 of the 6 votes cast')
    expect(await ada.download('CSV')).toContain('"Hand","Ben: No",4')
    await ada.button('Run it again').click()
    await expect(page.getByLabel('Question')).toHaveValue('Adjourn?')
    await expect(page.getByLabel('Show of hands')).toBeChecked()
  })
})

test('a tab fetches nothing during a poll, and says so if it cannot keep the result @long', async ({
  botHosts: { ada, ben, link },
  silentGuests,
}) => {
  const [cleo] = await silentGuests(['Cleo'], link)
  await ben.walkIn(link)
  await ada.participant.until(({ people }) => people.length === 3)
  await ben.hears('Ada')
  const requests = await recordRequests(ben)
  await ben.page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('Full', 'QuotaExceededError')
    }
  })

  const { host, view } = ada.participant
  const everyone = view.people.map(({ member }) => member)
  host.startPoll({ question: { kind: 'motion', text: 'Accept?' }, voters: everyone, trustees: everyone })
  await ben.button('Show the poll').click()
  await ben.page.getByRole('radio', { name: 'Yes' }).check()
  await botsVote('Accept?', [ada.participant, cleo], [0, 1])
  host.closePoll()
  await expect(ben.page.getByText('Your ballot was counted')).toBeVisible()
  await expect(pollIn(ben)).toContainText('This browser could not keep the result')
  expect(await ben.download('Save the record')).toContain('sotto-poll-record')
  expect(requests).toEqual([])
})
