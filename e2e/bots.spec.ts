import { readFile, writeFile } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { decodeWav, encodeWav } from '@sotto/audio/wav'
import { expect, test, TONES } from './support/fixtures.ts'
import { ToneBot } from './support/tone-bot.ts'

const RATE = 16_000

test('a bot’s file is heard in a tab, and a second bot records it sample for sample @long', async ({
  openTab,
  sotto,
}, info) => {
  const servers = [sotto('serve', '--port', '0'), sotto('serve', '--port', '0')]
  for (const server of servers) await expect.poll(() => server.output).toMatch(/http:\/\/localhost:\d+\//)
  const ada = await openTab('Ada')
  const link = await ada.host(/http:\S+/.exec(servers[1].output)[0])
  await ada.button('Mute').click()

  // The tab listens for the tone. The faint sweep makes each part of the file unique in the recording.
  const played = Int16Array.from({ length: 8 * RATE }, (_, i) =>
    Math.round(3277 * Math.sin((2 * Math.PI * TONES.Ben * i) / RATE) + 20 * Math.sin(1.5 * i + i ** 2 / 4e5)),
  )
  const [input, output] = [info.outputPath('in.wav'), info.outputPath('out.wav')]
  await writeFile(input, encodeWav(played, RATE))

  const recorder = sotto('bot', link, '--name', 'Clerk', '--record', output)
  await ada.button('Admit Clerk').click()
  await expect.poll(() => recorder.output).toContain('In the meeting')
  const player = sotto('bot', link, '--name', 'Reader', '--play', input)
  await ada.button('Admit Reader').click()
  await expect(ada.rosterEntry('Reader')).toContainText('bot')
  await ada.hears('Ben')

  expect(await player.exited).toBe(0)
  recorder.child.kill('SIGINT')
  expect(await recorder.exited).toBe(0)

  // A busy machine may lose a frame, so each tenth of a second is looked for separately.
  const recorded = Buffer.from(
    Int16Array.from(decodeWav(await readFile(output)).samples, (x) => x * 32_768).buffer,
  )
  const tenths = Array.from({ length: 80 }, (_, i) => Buffer.from(played.buffer, (i * RATE) / 5, RATE / 5))
  expect(tenths.filter((tenth) => recorded.includes(tenth)).length).toBeGreaterThanOrEqual(72)
})

const secondsIn = async (path) => decodeWav(await readFile(path)).samples.length / RATE

test('no recording replaces another, and recorders leave when only bots are left @long', async ({
  server,
  sotto,
}, info) => {
  using ada = new ToneBot('Ada')
  const link = await ada.host(server.url)
  const paths = ['m.wav', 'm-2.wav', 'm-3.wav'].map((name) => info.outputPath(name))
  const earlier = Buffer.from(encodeWav(new Int16Array(RATE).fill(7), RATE))
  await writeFile(paths[0], earlier)
  const bots = ['One', 'Two'].map((name) =>
    sotto('bot', link, '--name', name, '--record', paths[0], '--alone', '2'),
  )
  for (const path of paths.slice(1))
    await expect.poll(() => secondsIn(path).catch(() => 0)).toBeGreaterThan(3)
  ada.participant.leave()
  for (const bot of bots) {
    expect(await bot.exited).toBe(0)
    expect(bot.output).toMatch(/Recording to .*m-[23].wav, because .*m.wav already exists[^]*nobody but bots/)
  }
  expect(await readFile(paths[0])).toEqual(earlier)
})

test('a recording has a reported gap of silence for the time that its server was down @long', async ({
  serve,
  sotto,
}, info) => {
  const server = await serve(0, '--max-load-percent', '1000')
  using ada = new ToneBot('Ada')
  const link = await ada.host(server.url)
  // An existing empty file is accepted, because scripts create their output files with mktemp.
  const path = info.outputPath('m.wav')
  await writeFile(path, '')
  const bot = sotto('bot', link, '--record', path)
  const loudness = async () => decodeWav(await readFile(path)).samples.map(Math.abs)
  try {
    await expect.poll(() => secondsIn(path).catch(() => 0)).toBeGreaterThan(2)
    await server.stop('SIGKILL')
    await sleep(3000)
    await serve(server.port, '--max-load-percent', '1000')
    await expect.poll(() => bot.output, { timeout: 40_000 }).toMatch(/Trying again[^]*A gap of/)
    await expect.poll(async () => (await loudness()).slice(-100).some((x) => x > 0.05)).toBe(true)
  } finally {
    bot.child.kill('SIGINT')
    await bot.exited
  }
  const [seconds, from] = /Trying again[^]*?A gap of (\S+) s, from (\S+) s/
    .exec(bot.output)
    .slice(1)
    .map(Number)
  const gap = (await loudness()).slice((from + 0.2) * RATE, (from + seconds - 0.2) * RATE)
  expect(gap.length).toBeGreaterThan(2 * RATE)
  expect(gap.every((x) => x === 0)).toBe(true)
})
