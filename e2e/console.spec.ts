import { expect, test } from './support/fixtures.ts'

/** Runs in a tab. The client ignores mutes, and sends garbage once `window.sendGarbage` is set. */
function alterClient() {
  /* oxlint-disable typescript/unbound-method */
  const { postMessage } = Worker.prototype
  Worker.prototype.postMessage = function (message, ...rest) {
    // Acts as a browser that cannot move a data channel to a worker, so frames pass through the page.
    if (message.channel instanceof RTCDataChannel) throw new DOMException('', 'DataCloneError')
    return postMessage.call(
      this,
      message.type === 'microphone' ? { ...message, muted: false, audibility: 'room' } : message,
      ...rest,
    )
  }
  const { send } = RTCDataChannel.prototype
  RTCDataChannel.prototype.send = function (frame) {
    if (window.sendGarbage) crypto.getRandomValues(frame.subarray(17, -1))
    send.call(this, frame)
  }
  /* oxlint-enable typescript/unbound-method */
}

test('a muted person is heard by nobody, hears the others, and stays muted through a reload', async ({
  tabHosts: { ada, link },
  openTab,
  admitBot,
}) => {
  const ben = await openTab('Ben')
  await ben.enter(link, ada)
  const cleo = await admitBot('Cleo', link, ada)
  await cleo.hears('Ada', 'Ben')

  await ada.button('Mute Ben').click()
  await expect(ada.rosterEntry('Ben')).toContainText('muted by the host, enforced')
  for (const reload of [false, true]) {
    if (reload) await ben.page.reload()
    await expect(ben.notices).toContainText('The host has muted you')
    await expect(ben.button('Muted by host')).toBeDisabled()
    await ben.hears('Ada', 'Cleo')
    await ada.hears('Cleo')
    await cleo.hears('Ada')
  }

  await ada.button('Unmute Ben').click()
  await expect(ben.button('Unmute')).toBeVisible()
  await cleo.hears('Ada')
  await ben.button('Unmute').click()
  await cleo.hears('Ada', 'Ben')
  await ada.button('Mute all').click()
  await ada.hears()
  await ben.hears('Ada')
})

test('the masks alone silence a client altered to ignore its mute, or to send garbage @long', async ({
  server,
  openTab,
  admitBot,
}) => {
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  await ben.page.addInitScript(alterClient)
  const link = await ada.host(server.url)
  await ben.enter(link, ada)
  await admitBot('Cleo', link, ada)
  await ada.hears('Ben', 'Cleo')

  await ada.button('Mute Ben').click()
  await ada.hears('Cleo')
  await ben.hears('Ada', 'Cleo')
  // Ben's own screen shows that he is still sending his tone.
  await expect(ben.rosterEntry('Ben')).toHaveClass(/speaking/)

  await ben.page.evaluate(() => (window.sendGarbage = true))
  await ada.button('Unmute Ben').click()
  await expect(ada.notices).toContainText('fails its checks')
  await ada.hears()
  await ada.button('Mute Ben').click()
  await ada.hears('Cleo')
})

test('six people in three rooms hear exactly their own room, through moves, a visit and the host speaking to all @long', async ({
  tabHosts: { ada, link },
  openTab,
  admitBot,
}) => {
  const [ben, cleo] = [await openTab('Ben'), await openTab('Cleo')]
  for (const guest of [ben, cleo]) await guest.enter(link, ada)
  const [dev, eli, fay] = [
    await admitBot('Dev', link, ada),
    await admitBot('Eli', link, ada),
    await admitBot('Fay', link, ada),
  ]
  for (const tab of [ada, ben, cleo]) await tab.speakThroughMoves()
  const everyone = [ada, ben, cleo, dev, eli, fay]
  async function expectRooms(rooms, heardByAll = []) {
    const audibleIn = (room, listener) =>
      everyone.filter((other) => other !== listener && [...room, ...heardByAll].includes(other))
    await Promise.all(
      rooms.flatMap((room) =>
        room.map((listener) => listener.hears(...audibleIn(room, listener).map(({ name }) => name))),
      ),
    )
  }
  // Playwright loses a drag if it has to scroll on the way.
  await ada.page.setViewportSize({ width: 1280, height: 1200 })
  const roomsTop = async () => (await ada.page.getByRole('group', { name: 'Main room' }).boundingBox()).y
  async function drag(name, room) {
    const card = ada.page.getByRole('group', { name: room })
    await ada.page.getByRole('listitem').filter({ hasText: name }).dragTo(card)
    await expect(card).toContainText(name)
  }

  await ada.panel('Rooms').click()
  for (const [i, name] of ['Union', 'Board <i>', 'Counsel'].entries()) {
    await ada.button('Add a room').click()
    await ada.page.getByLabel(`Name of room ${i + 1}`).fill(name)
  }
  await ada.page.keyboard.press('Enter')
  const top = await roomsTop()
  for (const [name, room] of Object.entries({
    Ben: 'Union',
    Dev: 'Union',
    Cleo: 'Board',
    Eli: 'Board',
    Fay: 'Counsel',
    Ada: 'Counsel',
  })) {
    await drag(name, room)
    expect(await roomsTop()).toBe(top)
  }
  await expect(ada.page.getByText('The plan is ready to open')).toBeVisible()
  expect(await roomsTop()).toBe(top)
  await ada.button('Open the rooms').click()
  await expectRooms([
    [ben, dev],
    [cleo, eli],
    [ada, fay],
  ])
  await expect(cleo.page.getByLabel('Your room')).toContainText(/You are in Board <i>, with .Eli/)

  await drag('Dev', 'Board')
  await drag('Fay', 'Union')
  await expectRooms([[ben, fay], [cleo, dev, eli], [ada]])

  await cleo.button('Ask the host for help').click()
  await ada.button('Go there').click()
  await expectRooms([
    [ada, cleo, dev, eli],
    [ben, fay],
  ])

  await ada.button('Speak to all rooms').click()
  await expectRooms(
    [
      [ben, fay],
      [ada, cleo, dev, eli],
    ],
    [ada],
  )
  await ada.button('Stop speaking to all rooms').click()
  await expectRooms([[ben, fay]])

  await ben.page.reload()
  await ben.hears('Fay')
  await ben.speakThroughMoves()
  await ada.closeRooms()
  await expectRooms([everyone])
})

test('the console works by keyboard alone and passes axe @long', async ({ server, openTab, admitBot }) => {
  const ada = await openTab('Ada', { colorScheme: 'dark' })
  const { page } = ada
  const link = await ada.host(server.url)
  const [ben, cleo] = [await admitBot('Ben', link, ada), await admitBot('Cleo', link, ada)]
  async function openPanel(name) {
    await ada.tabTo(page.getByRole('tab', { selected: true }))
    while ((await ada.panel(name).getAttribute('aria-selected')) !== 'true')
      await page.keyboard.press('ArrowRight')
  }

  await ada.hears('Ben', 'Cleo')
  ben.participant.raiseHand()
  await ada.press(ada.button('Mute Cleo'))
  await ada.hears('Ben')
  await ada.expectAccessible()
  await ada.press(ada.button('Lower the hand of Ben').first())
  await ada.press(ada.button('Unmute Cleo'))

  await openPanel('Rooms')
  await ada.press(ada.button('Add a room'))
  await ada.press(page.getByLabel('Name of room 1'), 'ControlOrMeta+a')
  await page.keyboard.type('Caucus\n')
  await ada.press(ada.button('Move Ben'))
  await expect(page.getByRole('menuitem', { name: 'Caucus' })).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(page.getByRole('group', { name: 'Caucus' }).getByLabel('Move Ben')).toBeFocused()
  await ada.press(ada.button('Open the rooms'))
  await ada.hears('Cleo')
  await ada.press(ada.button('Set timer'))
  await expect(page.getByRole('timer')).toContainText('9:5')
  await ada.press(ada.button('Visit Caucus'))
  await ada.hears('Ben')
  await ada.expectAccessible()

  await openPanel('Chat')
  await ada.tabTo(page.getByLabel('Message', { exact: true }))
  await page.keyboard.type('For this room\n')
  cleo.participant.say('<script>alert(1)</script>', 'all')
  await expect(page.getByRole('log')).toContainText('<script>alert(1)</script>')
  await expect.poll(() => ben.participant.view.chat.map(({ text }) => text)).toContain('For this room')
  expect(cleo.participant.view.chat).toHaveLength(1)
  await ada.expectAccessible()

  await ada.press(page.getByRole('button', { name: 'Security code' }))
  await ada.press(ada.button('What the server sees'))
  const serverSide = page.getByRole('region', { name: 'The server sees' })
  await ada.press(serverSide.getByRole('button', { name: 'Show the last' }))
  await expect(serverSide).toContainText('New mute masks for seats 1–3 took effect')
  await expect(serverSide).toContainText('New room masks for seats 1–3, in 3 slots took effect')
  await expect(serverSide).not.toContainText(/Ben|Cleo|Caucus/)
  await expect(page.getByRole('region', { name: 'Members see' })).toContainText(/Caucus.*Ben/)
  await ada.expectAccessible()

  await openPanel('Rooms')
  await ada.press(ada.button('Close the rooms'))
  await ada.expectAccessible()
  await ada.press(ada.button('Close now'))
  await ada.hears('Ben', 'Cleo')
})
