import { isDebian } from '../scripts/apt.mjs'
import { firefoxObstacle } from '../scripts/firefox.mjs'
import { webKitObstacle } from '../scripts/webkit.mjs'
import { launchFirefox } from '../testbed/processes/firefox.ts'
import { microphoneAt, nullSink, startPulseAudio } from '../testbed/processes/pulseaudio.ts'
import { amplitudeAt } from '../testbed/tones.ts'
import { LineBot } from './lines/line-bot.ts'
import { botsVote } from './polls/poll-screen.ts'
import { expect, test, TONES } from './support/fixtures.ts'
import { ScriptedTab } from './support/scripted-tab.ts'
import { openWebKitPage } from './support/webkit.ts'

const BROWSERS = {
  Firefox: {
    obstacle: firefoxObstacle(),
    openPage: async (stack, sound) => stack.use(await launchFirefox(sound)).newPage(),
  },
  WebKit: { obstacle: webKitObstacle(), openPage: (stack, { env }) => openWebKitPage(stack, env) },
}

async function openTab(stack, openPage) {
  const sound = stack.adopt(await startPulseAudio(nullSink('speaker'), microphoneAt('speaker')), (one) =>
    one.stop(),
  )
  return new ScriptedTab(await openPage(stack, sound), 'Ben')
}

for (const [browser, { obstacle, openPage }] of Object.entries(BROWSERS)) {
  test(`${browser} joins, hears, is heard, changes room, votes and takes a private line @long`, async ({
    server,
    startBot,
    silentGuests,
  }) => {
    // On Debian, setup installs each browser, so a missing one is a failure and no reason to skip.
    test.skip(!isDebian() && Boolean(obstacle), obstacle)
    await using stack = new AsyncDisposableStack()
    const [ada, ben] = [stack.use(new LineBot('Ada')), await openTab(stack, openPage)]
    const link = await ada.host(server.url)
    const { host, lines } = ada.participant
    await ben.walkIn(link)
    await ben.hears('Ada')
    await ada.hears('Ben')
    if (browser === 'Firefox')
      expect(await ben.page.evaluate(() => document.body.innerText)).not.toContain('WebSocket')

    const cleo = await startBot('Cleo', link)
    await ada.hears('Ben', 'Cleo')
    const members = () => ada.participant.view.people.map(({ member }) => member)
    await ben.speakThroughMoves()
    const room = host.addRoom()
    for (const member of members().slice(1)) host.move(member, room)
    host.openRooms()
    await ben.hears('Cleo')
    await cleo.hears('Ben')
    await ada.hears()
    host.closeRooms()
    await ada.hears('Ben', 'Cleo')

    const [dev] = await silentGuests(['Dev'], link)
    await ada.participant.until(({ people }) => people.length === 4)
    // All three tellers are needed, so the result shows that this browser counted too.
    const trustees = members().slice(0, 3)
    host.startPoll({
      question: { kind: 'motion', text: 'Strike?' },
      voters: members(),
      trustees,
      threshold: 3,
    })
    await botsVote('Strike?', [ada.participant, cleo.participant, dev], [0, 0, 0])
    await ben.click('Show the poll')
    await ben.click('No')
    await ben.shows('Take my vote back')
    host.closePoll()
    await ben.shows('Carried')
    await ada.participant.until(({ polls }) => polls[0].tally)
    expect(ada.participant.view.polls[0].tally.counts).toEqual([3, 1, 0])

    host.setPrivateLines(true)
    await ada.participant.until(({ people }) => people[1].callable)
    lines.call(members()[1])
    await ben.click('Answer Ada')
    await expect.poll(() => amplitudeAt(TONES.Ben, ada.line.samples, 16_000)).toBeGreaterThan(0.05)
    await cleo.hears()
    expect(await ben.errors()).toEqual([])
  })
}

test('Firefox, as it comes, has sound from a server on localhost @long', async ({ server, startBot }) => {
  test.skip(!isDebian() && Boolean(firefoxObstacle()), firefoxObstacle())
  await using stack = new AsyncDisposableStack()
  const openPage = async (_, sound) => stack.use(await launchFirefox(sound, { loopback: false })).newPage()
  const [ada, ben] = [await startBot('Ada'), await openTab(stack, openPage)]
  await ben.walkIn(await ada.host(server.url))
  await ben.hears('Ada')
  await ada.hears('Ben')
  expect(await ben.errors()).toEqual([])
})
