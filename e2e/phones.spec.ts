// No phone can be run here, so these tests give Chromium the behaviour that iOS and Android document.
import { expect, test } from './support/fixtures.ts'

/** Runs in a tab, after the fake sound card. */
function imitatePhone() {
  navigator.audioSession = { type: 'auto' }
  navigator.mediaDevices.getSupportedConstraints = () => ({ echoCancellation: true })
  navigator.storage.persist = async () => (window.askedToPersist = true)
  window.contexts = []
  window.AudioContext = class extends AudioContext {
    constructor(options) {
      super(options)
      if (options)
        window.contexts.push(Object.assign(this, { madeInCall: window.soundCard.tracks.length > 0 }))
    }
  }
  /** A call mutes the track and stops the context. After it, only the context comes back. */
  window.takeCall = () => {
    const track = window.soundCard.tracks.at(-1)
    track.enabled = false
    Object.defineProperty(track, 'muted', { value: true }).dispatchEvent(new Event('mute'))
  }
  window.endCall = () => window.contexts.at(-1).suspend()
}

test('a phone gets a call’s audio session and output, and its microphone back after a phone call @long', async ({
  server,
  openTab,
  admitBot,
}) => {
  const ada = await openTab('Ada')
  const { page } = ada
  await page.addInitScript(imitatePhone)
  const ben = await admitBot('Ben', await ada.host(server.url), ada)
  await ben.hears('Ada')
  const state = () => [navigator.audioSession.type, window.contexts.at(-1).madeInCall, window.askedToPersist]
  expect(await page.evaluate(state)).toEqual(['play-and-record', true, true])

  await page.evaluate(() => window.takeCall())
  await expect(ada.notices).toContainText('The system has paused your microphone')
  await ben.hears()
  await page.evaluate(() => window.endCall())
  await ben.hears('Ada')
  await expect(ada.notices).not.toContainText('paused your microphone')

  await ada.button('Settings').click()
  await expect(page.getByLabel('Push to talk')).toBeVisible()
  await expect(page.getByLabel('Noise suppression')).toHaveCount(0)
})

test('a speaker that can be chosen only by a click is chosen again on Join @long', async ({ botHosts }) => {
  const { ben, link } = botHosts
  await ben.page.addInitScript(() => {
    const choices = {
      version: 1,
      microphone: '',
      speaker: 'headset',
      noiseSuppression: true,
      pushToTalk: false,
    }
    localStorage['sotto.sound'] = JSON.stringify(choices)
    delete AudioContext.prototype.setSinkId
    HTMLMediaElement.prototype.setSinkId = async (id) => {
      window.refused = !['click', 'submit'].includes(window.event?.type)
      if (window.refused) throw new DOMException('', 'NotAllowedError')
      window.playsOn = id
    }
  })
  await ben.page.goto(link)
  await expect(ben.page.getByLabel('Checks')).toContainText('This device can')
  expect(await ben.page.evaluate(() => window.refused)).toBe(true)
  await ben.join()
  await expect.poll(() => ben.page.evaluate(() => window.playsOn)).toBe('headset')
})

test('a browser that throws at a new peer connection has sound all the same @long', async ({ botHosts }) => {
  const { ada, ben, link } = botHosts
  await ben.page.addInitScript(() => {
    window.RTCPeerConnection = function () {
      throw new DOMException('Cannot create so many PeerConnections', 'UnknownError')
    }
  })
  await ben.walkIn(link)
  await ben.hears('Ada')
  await ada.hears('Ben')
})
