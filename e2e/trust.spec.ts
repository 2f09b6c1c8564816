import { readFile } from 'node:fs/promises'
import { FRAME_HEADER_BYTES } from '@sotto/protocol'
import { expect, test } from './support/fixtures.ts'

const PASSPHRASE = 'four plain random words'

test('someone who is removed is told, their microphone closes, they stay out, and the rest get a new security code @long', async ({
  tabHosts: { ada, link },
  openTab,
  admitBot,
}) => {
  const ben = await openTab('Ben')
  await ben.enter(link, ada)
  const cleo = await admitBot('Cleo', link, ada)
  await ada.setOption('Waiting room', false)
  await cleo.hears('Ada', 'Ben')
  const code = cleo.participant.view.securityCode
  for (const tab of [ada, ben]) await expect.poll(() => tab.securityCode()).toBe(code)
  await ben.page.getByRole('button', { name: 'Security code' }).click()
  await ben.expectAccessible()

  await ada.remove('Ben')
  await expect(ben.page.getByRole('alert')).toHaveText('The host removed you from the meeting.')
  expect(await ben.microphones()).toEqual(['ended'])
  await ada.expectOption('Waiting room')
  await cleo.participant.until(({ epoch, securityCode }) => epoch === 2 && securityCode !== code)
  await cleo.hears('Ada')
  await expect.poll(() => ada.securityCode()).toBe(cleo.participant.view.securityCode)

  await ben.page.reload()
  await ada.setOption('Lock meeting')
  await ben.join()
  await expect(ben.page.getByRole('alert')).toContainText('This meeting is locked')
  await ada.setOption('Lock meeting', false)
  await ada.replaceLink()
  await ben.button('Try again').click()
  await ben.join()
  await expect(ben.page.getByRole('alert')).toContainText('The host has replaced this link')
  await ben.enter(await ada.inviteLink(), ada)

  await ada.button('End').click()
  await ada.button('End for everyone').click()
  for (const tab of [ada, ben]) {
    await expect(tab.page.getByRole('heading', { level: 1 })).toHaveText('This meeting has ended.')
    expect(await tab.microphones()).not.toContain('live')
  }
})

test('the host’s tab closes during breakouts: sound goes on, a co-host takes over, and the host recalls everyone @long', async ({
  tabHosts: { ada, link },
  openTab,
  admitBot,
}) => {
  const ben = await openTab('Ben')
  await ben.enter(link, ada)
  const [cleo, dev] = [await admitBot('Cleo', link, ada), await admitBot('Dev', link, ada)]
  await ada.button('Make Ben a co-host').click()
  await ada.button('Mute Dev').click()
  await ben.speakThroughMoves()
  await ada.openRoomFor('Ben', 'Cleo', 'Dev')
  await dev.hears('Ben', 'Cleo')

  const context = ada.page.context()
  await ben.expectNoticeAfter(() => ada.page.close(), /The host is away, and a co-host should take over/)
  await expect(ben.notices).toContainText('you now lead the meeting')
  await expect(ben.rosterEntry('Dev')).toContainText('enforced')
  expect(await ben.inviteLink()).toBe(link)
  await cleo.hears('Ben')
  await ben.expectAccessible()

  const back = await openTab('Ada', { context })
  await back.page.goto(link)
  await back.join()
  await back.panel('Rooms').click()
  await back.closeRooms()
  await back.hears('Ben', 'Cleo')
  await expect(ben.button('Invite')).toHaveCount(0)
})

test('a recurring meeting: guests wait, keys move by file, and a host is recognised by their key @long', async ({
  server,
  openTab,
}) => {
  const [home, ben, office] = [await openTab('Ada'), await openTab('Ben'), await openTab('Ada')]
  await home.page.goto(server.url)
  await home.page.getByText('Your meetings').click()
  await home.page.getByLabel('Title').fill('Board <b>')
  await home.button('Make a link').click()
  const link = await home.page.getByLabel('Board <b>', { exact: true }).inputValue()
  await home.expectAccessible()
  await home.button('Export keys').click()
  await home.page.getByLabel('Passphrase').fill(PASSPHRASE)
  await home.page.getByLabel('The same again').fill(PASSPHRASE)
  const download = home.page.waitForEvent('download')
  await home.button('Save the file').click()
  const file = await readFile(await (await download).path())

  await test.step('an early guest waits', async () => {
    await ben.page.goto(link)
    await expect(ben.page.getByRole('alert')).toContainText('This meeting is not running')
    await ben.join()
    await expect(ben.page.getByText('The host has not opened this meeting yet')).toBeVisible()
  })

  await test.step('a bad file or passphrase changes nothing, and the right one hosts', async () => {
    await office.page.goto(server.url)
    await office.page.getByText('Your meetings').click()
    await office.button('Make a link').dblclick()
    await office.button('New meeting').click()
    await expect(office.button('Join')).toBeVisible()
    await office.page.goBack()
    await office.page.getByText('Your meetings').click()
    await expect(office.page.getByText('Your meetings (1)')).toBeVisible()
    const stored = () => office.page.evaluate(() => Object.entries(localStorage).map(String).sort())
    const before = await stored()
    await office.button('Import keys').click()
    async function unlock(buffer, passphrase, words) {
      await office.page
        .getByLabel('Key file')
        .setInputFiles({ name: 'keys.json', mimeType: 'application/json', buffer })
      await office.page.getByLabel('Passphrase').fill(passphrase)
      await office.button('Unlock and import').click()
      await expect(office.page.getByRole('dialog')).toContainText(words)
    }
    await unlock(file.subarray(0, 400), PASSPHRASE, 'This key file is damaged')
    await unlock(file, 'some other words', 'This passphrase does not open')
    expect(await stored()).toEqual(before)
    await unlock(file, PASSPHRASE, 'Imported your host key and 1 meeting')
    await office.expectAccessible()
    await office.button('Close').click()
    await expect(office.page.getByText('Your meetings (2)')).toBeVisible()
    await office.button('Start Board <b>').click()
    await office.join()
    await office.button('Admit Ben').click()
    await office.hears('Ben')
    await expect(ben.rosterEntry('Ada')).not.toContainText('recognised')
    await office.page.close()
  })

  await test.step('the same host is recognised in another meeting', async () => {
    await ben.page.goto(await home.host(server.url))
    await ben.button('Leave the meeting').click()
    await ben.join()
    await home.button('Admit Ben').click()
    await expect(ben.rosterEntry('Ada')).toContainText('recognised')
    await home.page.close()
  })

  await test.step('the same name with another key is a warning, and closes the microphone', async () => {
    const impostor = await openTab('Ada')
    await ben.button('Leave').click()
    await ben.enter(await impostor.host(server.url), impostor)
    await expect(ben.notices).toContainText('The host’s key has changed')
    await ben.hears('Ada')
    await impostor.hears()
    await ben.expectAccessible()
    await ben.button('Trust the new key').click()
    await expect(ben.rosterEntry('Ada')).toContainText('recognised')
  })
})

test('the console guides the host to a member who jams the room @long', async ({
  tabHosts: { ada, link },
  admitBot,
}) => {
  await admitBot('Ben', link, ada)
  await admitBot('Cleo', link, ada, (frame) => frame.fill(7, FRAME_HEADER_BYTES, FRAME_HEADER_BYTES + 64))
  await ada.button('Find the jammer').click()
  for (const [trial, checks, answer] of [
    [1, 'passes', 'Sound is clean'],
    [2, 'passes', 'Sound is clean'],
    [3, 'fails', 'Still jammed'],
  ]) {
    await expect(ada.notices).toContainText(new RegExp(`trial ${trial} of at most 3.*${checks} its checks`))
    await ada.button(answer).click()
  }
  await expect(ada.notices).toContainText('The jamming began when Cleo was let through')
  await ada.button('Remove them').click()
  await ada.button('Remove').click()
  await expect(ada.rosterEntry('Cleo')).toHaveCount(0)
  await ada.hears('Ben')
})
