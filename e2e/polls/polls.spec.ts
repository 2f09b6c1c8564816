import { readFile } from 'node:fs/promises'
import { expect, test } from '../support/fixtures.ts'
import { recordRequests } from '../support/record-requests.ts'

const VOTES = { Ada: 'Yes', Ben: 'No', Cleo: 'Yes', Dev: undefined, Eli: 'Abstain' }
const QUESTION = '=1+1 <b>Accept the offer?</b>'

const pollIn = ({ page }) => page.getByRole('article').first()
const resultIn = (tab) => pollIn(tab).getByRole('table', { name: 'Result' }).getByRole('row')

async function downloaded(tab, button) {
  const [download] = await Promise.all([tab.page.waitForEvent('download'), tab.button(button).click()])
  return readFile(await download.path(), 'utf8')
}

/**
 * Runs in a tab. Once the tab asks for the ballots, as a trustee does to open the total, nothing more leaves
 * it.
 */
function stallAtOpening() {
  // oxlint-disable-next-line typescript/unbound-method
  const { send } = WebSocket.prototype
  WebSocket.prototype.send = function (bytes) {
    window.opening ||= new TextDecoder().decode(bytes).includes('ballot-request')
    if (!window.opening) send.call(this, bytes)
  }
}

test('five tabs vote, a trustee closes its tab during the opening, and all see the result @long', async ({
  server,
  openTab,
}) => {
  const tabs = []
  for (const name of Object.keys(VOTES))
    tabs.push(await openTab(name, name === 'Ben' ? { viewport: { width: 360, height: 700 } } : {}))
  const [ada, ben, cleo, dev, eli] = tabs
  await eli.page.addInitScript(stallAtOpening)
  const link = await ada.host(server.url)
  for (const guest of tabs.slice(1)) await guest.enter(link, ada)

  await ada.panel('Polls').click()
  await ada.page.getByLabel('Question').fill(QUESTION)
  await ada.page.getByLabel('Weighted').check()
  await ada.page.getByLabel('Weight of Cleo').fill('10')
  await expect(ada.page.getByRole('form', { name: 'New poll' })).toContainText(/will show how .Cleo. voted/)
  await ada.page.getByLabel('Weight of Ben').fill('10')
  await expect(ada.page.getByRole('alert').filter({ hasText: 'give votes away' })).toContainText(
    /votes away. They may show how .Ben. and .Cleo./,
  )
  await ada.expectAccessible()
  await ada.button('Start the poll').click()

  for (const tab of tabs) {
    if (tab !== ada) await tab.button('Show the poll').click()
    await expect(pollIn(tab).getByRole('heading')).toHaveText(QUESTION)
    await expect(pollIn(tab)).toContainText('5 on the roll, and 5 trustees, of whom any 3 open the result')
    if (VOTES[tab.name]) await tab.page.getByRole('radio', { name: VOTES[tab.name] }).check()
  }
  await ben.expectAccessible()
  await ada.button('Close and count').click()
  await eli.page.waitForFunction(() => window.opening)
  await expect(pollIn(ada)).toContainText('The trustees are opening the total')
  await eli.page.close()

  for (const tab of [ada, ben, cleo, dev]) {
    await expect(resultIn(tab)).toHaveText([/Yes\s*11 50%/, /No\s*10 45.5%/, /Abstain\s*1 4.5%/])
    await expect(pollIn(tab)).toContainText('4 of 5 voted, with a weight of 22.')
    await expect(pollIn(tab)).toContainText('Cross-checked:')
    await expect(pollIn(tab)).toContainText(
      tab === dev ? 'Your blank ballot was counted' : 'Your ballot was counted',
    )
  }
  await ben.expectAccessible()
  expect(await downloaded(cleo, 'CSV')).toContain(`"Question","'${QUESTION}"`)
  expect(JSON.parse(await downloaded(cleo, 'JSON')).options.map(({ count }) => count)).toEqual([11, 10, 1])
  expect(Buffer.concat(server.received).includes('Accept the offer')).toBe(false)

  await ada.button('New poll').click()
  await ada.page.getByLabel('Question').fill('What rise?')
  await ada.page.getByLabel('Answer').selectOption('A number, for an average')
  await ada.page.getByLabel('Weighted').uncheck()
  await ada.button('Start the poll').click()
  for (const [i, tab] of [ada, ben, cleo].entries()) {
    await tab.page.getByLabel('Your number').fill(['2.5', '3', '8'][i])
    await tab.button('Vote').click()
  }
  await ada.button('Close and count').click()
  await expect(resultIn(dev)).toHaveText([/Average, from 0 to 10\s*4.5$/])
})

test('a tab fetches nothing during a poll @long', async ({ botHosts: { ada, ben, link }, silentGuests }) => {
  await silentGuests(['Cleo'], link)
  await ben.walkIn(link)
  await ada.participant.until(({ people }) => people.length === 3)
  await ben.hears('Ada')
  const requests = await recordRequests(ben)

  const { host, view } = ada.participant
  const everyone = view.people.map(({ member }) => member)
  host.startPoll({ question: { kind: 'motion', text: 'Accept?' }, voters: everyone, trustees: everyone })
  await ben.button('Show the poll').click()
  await ben.page.getByRole('radio', { name: 'Yes' }).check()
  await ada.participant.until(({ polls }) => polls[0].stage === 'voting')
  host.closePoll()
  await expect(ben.page.getByText('Your ballot was counted')).toBeVisible()
  expect(requests).toEqual([])
})
