import { expect, test } from './support/fixtures.ts'

/**
 * Runs in a tab. Like Chrome's translator, it replaces text by `<font>` elements, including text that appears
 * later.
 */
function translate() {
  function pass() {
    document.body.normalize()
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
    const texts = []
    while (walker.nextNode()) texts.push(walker.currentNode)
    for (const text of texts) {
      if (!text.parentElement.translate || text.parentElement.closest('font, noscript')) continue
      const [outer, inner] = [document.createElement('font'), document.createElement('font')]
      inner.textContent = text.data.toUpperCase()
      outer.append(inner)
      text.replaceWith(outer)
    }
  }
  new MutationObserver(pass).observe(document.body, { subtree: true, childList: true, characterData: true })
  pass()
}

test('a page that the browser translates stays up to date, and names and chat are not translated @long', async ({
  botHosts: { ada, ben, link },
}) => {
  const { page } = ben
  await page.goto(link)
  await expect(ben.button('Join')).toBeVisible()
  await page.evaluate(translate)
  await page.getByLabel('YOUR NAME').fill('Ben')
  await ben.button('JOIN').click()
  await ada.hears('Ben')

  await ben.button('MUTE').click()
  await ada.hears()
  await ben.button('UNMUTE').click()
  await ben.button('RAISE HAND').click()
  await ben.button('LOWER HAND').click()
  ada.participant.say('Keep these words')
  await ben.panel('CHAT').click()
  await expect(ben.chat).toContainText(/Ada.*TO EVERYONE.*Keep these words/)
  await ben.panel('PEOPLE').click()

  const { host, view } = ada.participant
  const { member } = view.people.find(({ me }) => !me)
  const room = page.getByLabel('Your room')
  host.move(member, host.addRoom('Union'))
  host.openRooms()
  await expect(room).toContainText('YOU ARE IN Union, ALONE.')
  host.visit(1)
  await expect(room).toContainText(/YOU ARE IN Union, WITH .Ada.\. ASK/)
  host.mute(member)
  await expect(ben.rosterEntry('Ben')).toContainText('MUTED BY THE HOST, ENFORCED')
  host.closeRooms()
  await expect(room).toHaveCount(0)
  for (const tab of await page.getByRole('tab').all()) await tab.click()
  await page.getByRole('button', { name: 'SECURITY CODE' }).click()
  await ben.button('WHAT THE SERVER SEES').click()
  await expect(page.getByRole('region', { name: 'The server sees' })).toContainText('ROOM SLOTS1')
  await ben.button('LEAVE').click()
  await expect(page.getByRole('heading')).toHaveText('YOU LEFT THE MEETING.')
})

test('a crash of the screen closes the microphone, and offers a way back @long', async ({
  botHosts: { ada, ben, link },
}) => {
  await ben.walkIn(link)
  await ada.hears('Ben')

  // The list of people is rendered with `Object.groupBy`, so its next render crashes.
  await ben.page.evaluate(() => (([window.groupBy, Object.groupBy] = [Object.groupBy, undefined]), true))
  ada.participant.raiseHand()
  await ada.hears()
  await expect(ben.page.getByRole('alert')).toContainText('Your microphone is off')
  expect(await ben.microphones()).toEqual(['ended'])
  await ben.expectAccessible()

  await ben.page.evaluate(() => void (Object.groupBy = window.groupBy))
  await ben.button('Back to the meeting').click()
  await ben.hears('Ada')
  await ada.hears()
  await ben.button('Unmute').click()
  await ada.hears('Ben')
})
