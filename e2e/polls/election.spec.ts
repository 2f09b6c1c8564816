import { writeFile } from 'node:fs/promises'
import { expect, test } from '../support/fixtures.ts'
import { botsVote, pollIn, resultIn } from './poll-screen.ts'

const QUESTION = '=1+1 <b>Who joins the committee?</b>'
const RESULT = [/Kim\s*elected\s*5 100%/, /Lou\s*tied\s*2 40%/, /Max\s*tied\s*2 40%/]

const candidate = (tab, name, ballot = 'Your vote') =>
  tab.page.getByRole('group', { name: new RegExp(ballot) }).getByRole('checkbox', { name })
const backups = ({ page }) =>
  page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith('sotto.backup.')))

test('an election outlasts reloads, a closed tab and a change of leader, and its record can be checked @long', async ({
  server,
  tabHosts: { ada, link },
  openTab,
  silentGuests,
  sotto,
}, testInfo) => {
  const ben = await openTab('Ben')
  let cleo = await openTab('Cleo', { viewport: { width: 390, height: 800 } })
  for (const guest of [ben, cleo]) await guest.enter(link, ada)
  const bots = await silentGuests(['Dev', 'Eli', 'Fay'], link, ada)
  await ada.button('Make Ben a co-host').click()

  await test.step('the chair sets it up', async () => {
    const { page } = ada
    await ada.panel('Polls').click()
    await page.getByLabel('Question').fill(QUESTION)
    await page.getByLabel('Answer').selectOption('An election')
    await page.getByLabel('Candidates').fill('Kim\nLou\nMax')
    await page.getByLabel('Seats').fill('2')
    await page.getByText('Roll, proxies and tellers').click()
    await expect(page.getByLabel('Ada is a teller')).not.toBeChecked()
    await page.getByLabel('Cleo is a teller').uncheck()
    await ada.button('Add a proxy').click()
    await page.getByLabel('Proxy 1 is for').fill('Zed')
    await page.getByLabel('Proxy 1 is held by').selectOption('Ben')
    await ada.expectAccessible()
    await ada.button('Start the poll').click()
  })

  await test.step('people vote, and a proxy holder splits his ballots', async () => {
    for (const tab of [ben, cleo]) await tab.button('Show the poll').click()
    await expect(pollIn(cleo).getByRole('heading').first()).toHaveText(QUESTION)
    await candidate(ben, 'Kim', 'All your ballots').check()
    await ben.page.getByLabel('Vote separately for each').check()
    await candidate(ben, 'Lou', 'Ben').check()
    await candidate(ben, 'Max', 'Zed').check()
    for (const name of ['Kim', 'Lou']) await candidate(cleo, name).check()
    await expect(candidate(cleo, 'Max')).toBeDisabled()
    await botsVote(QUESTION, bots, [[0, 2], [0]])
    await expect(pollIn(ada)).toContainText('5 of 7 have voted')
    for (const tab of [ben, cleo]) {
      await expect(tab.page.getByRole('region', { name: 'Poll code' })).toContainText(
        bots[0].view.polls[0].code,
      )
      await tab.expectAccessible()
    }
    await expect(pollIn(ben)).toContainText('You are a teller')
    await expect(pollIn(cleo)).not.toContainText('You are a teller')
  })

  await test.step('a voter and a teller reload, and the voter comes back in a new tab', async () => {
    for (const tab of [cleo, ben]) {
      await tab.page.reload()
      await tab.button('Show the poll').click()
    }
    await expect(candidate(ben, 'Max', 'Zed')).toBeChecked()
    await expect(candidate(cleo, 'Lou')).toBeChecked()
    const context = cleo.page.context()
    await cleo.page.close()
    cleo = await openTab('Cleo', { context })
    await cleo.page.goto(link)
    await expect(cleo.page.getByLabel('Your name')).toHaveValue('Cleo')
    await cleo.button('Join').click()
    await cleo.button('Show the poll').click()
    await expect(candidate(cleo, 'Lou')).toBeChecked()
    expect(await backups(cleo)).toHaveLength(1)
  })

  await test.step('a co-host takes over, and counts without the host', async () => {
    await ada.page.close()
    await expect(ben.notices).toContainText('you now lead the meeting')
    await ben.button('Close and count').dblclick()
    await ben.button('Keep waiting').click()
    await expect(pollIn(ben)).toContainText(/Waiting for .Ada.\./)
    await expect(pollIn(ben).getByRole('alert')).toHaveCount(0)
    await ben.button('Count now').click()
    for (const tab of [ben, cleo]) {
      await expect(resultIn(tab)).toHaveText(RESULT)
      await expect(pollIn(tab)).toContainText('A tie for the last seat: Lou, Max.')
      await expect(pollIn(tab)).toContainText(/Left out, because no ballot reached the count: .Ada./)
      await expect(pollIn(tab)).not.toContainText('Your vote is')
      await tab.expectAccessible()
      expect(await backups(tab)).toEqual([])
    }
    expect(await cleo.download('CSV')).toContain(`"Question","'${QUESTION}"`)
    expect(await cleo.download('JSON')).toContain('"heldBy": "Ben"')
    expect(Buffer.concat(server.received).includes('joins the committee')).toBe(false)
  })

  await test.step('the result outlasts a reload and the meeting', async () => {
    await cleo.page.reload()
    await cleo.panel('Polls').click()
    await expect(pollIn(cleo)).toContainText('Your ballot was counted')
    await ben.button('End').click()
    await ben.page.getByRole('dialog').getByRole('button').last().click()
    await expect(cleo.page.getByRole('region', { name: 'Poll results' })).toBeVisible()
    await expect(resultIn(cleo)).toHaveText(RESULT)
    await cleo.expectAccessible()
  })

  await test.step('its record passes both checks, and fails them once it is changed', async () => {
    const { page } = cleo
    await page.goto(server.url)
    await page.getByText('Poll results (1)').click()
    await page.getByText(QUESTION).click()
    const [fingerprint] = /(?<=Fingerprint: )[\da-f ]{23}/.exec(await pollIn(cleo).textContent())
    const record = await cleo.download('Save the record')
    await cleo.button('Forget this result').click()
    await cleo.button('Forget it').click()
    await expect(page.getByText('Poll results')).toHaveCount(0)

    const [sound, changed] = [testInfo.outputPath('sound.json'), testInfo.outputPath('changed.json')]
    await writeFile(sound, record)
    await writeFile(changed, record.replace('"Lou"', '"Lea"'))
    await page.getByText('Check a record').click()
    await page.getByLabel('Record file').setInputFiles(changed)
    await expect(page.getByRole('alert')).toContainText('changed.json fails the check.')
    const buffer = Buffer.from(`\ufeff${record}`, 'utf16le')
    await page.getByLabel('Record file').setInputFiles({ name: 'wide.json', mimeType: 'text/plain', buffer })
    await expect(page.getByText('The record is sound.')).toBeVisible()
    await expect(resultIn(cleo)).toHaveText(RESULT)
    await expect(page.getByRole('row', { name: fingerprint })).toContainText('Cleo')
    await cleo.expectAccessible()
    expect([await sotto('verify', sound).exited, await sotto('verify', changed).exited]).toEqual([0, 1])
  })
})
