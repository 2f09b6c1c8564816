import { readFileSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { getCACertificates, setDefaultCACertificates } from 'node:tls'
import { parseInvite } from '@sotto/protocol'
import { selfSigned } from '@sotto/sfu-mixer'
import { findServer } from '../scripts/test-servers.mjs'
import { encodingsOf } from '../testbed/encodings.ts'
import { addressOf, expect, test } from './support/fixtures.ts'
import { freePort, startCoturn, startNginx } from './support/servers.ts'

const SECRET = 'a-secret-for-turn-alone'
const TOKEN = 'a-token-for-the-hosts'

/** Makes a self-signed certificate, which the bots and commands of this test will trust. */
async function certificateIn(folder) {
  const files = await selfSigned(folder, ['localhost', '127.0.0.1'])
  setDefaultCACertificates([...getCACertificates(), readFileSync(files.cert, 'utf8')])
  process.env.NODE_EXTRA_CA_CERTS = files.cert
  return files
}

test.afterEach(() => {
  delete process.env.NODE_EXTRA_CA_CERTS
})

/** The result of each check that `sotto doctor` made. */
async function verdicts(run) {
  await run.exited
  return [...run.output.matchAll(/^(ok|FAILED|warning|skipped) +(\w+)/gm)].map(
    ([, state, check]) => `${check} ${state}`,
  )
}

test('a meeting works through nginx with TLS under a sub-path, leaks nothing to logs or metrics, and is warned of a shutdown @long', async ({
  sotto,
  openTab,
  admitBot,
}, info) => {
  test.skip(!findServer('nginx'), 'nginx is not installed')
  const metricsPort = await freePort()
  const flags = `--host 127.0.0.1 --trust-proxy 127.0.0.1 --metrics-port ${metricsPort} --drain-seconds 600`
  const server = sotto('serve', '--port', '0', '--token', TOKEN, ...flags.split(' '))
  const direct = await addressOf(server)
  const folder = info.outputPath()
  await using nginx = await startNginx(folder, await certificateIn(folder), direct.port, [
    ['location / {\n        proxy_pass', 'location /meet/ {\n        proxy_pass'],
  ])
  const url = `https://localhost:${nginx.port}/meet`
  expect(await verdicts(sotto('doctor', url, '--token', TOKEN))).toEqual([
    ...['certificate', 'worker', 'websocket', 'address', 'UDP', 'TCP', 'fallback'].map(
      (check) => `${check} ok`,
    ),
    'TURN skipped',
  ])

  const ada = await openTab('Ada', { ignoreHTTPSErrors: true })
  ada.name = 'Augusta Lovelace'
  await ada.page.addInitScript(
    (token) => (localStorage['sotto.token'] = JSON.stringify({ version: 1, token })),
    TOKEN,
  )
  const link = await ada.host(url)
  expect(link).toContain(`${url}/join#`)
  const [cleo, dev] = [await admitBot('Cleo', link, ada), await admitBot('Dev', link, ada)]
  await ada.hears('Cleo', 'Dev')
  await ada.button('Mute Dev').click()
  await ada.openRoomFor('Cleo', 'Dev')
  await dev.hears('Cleo')
  await cleo.hears()

  const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()
  expect(metrics).toMatch(/^sotto_people 3$[^]*^sotto_frames_mixed_total [1-9]/m)
  // A labelled counter is there before its first event.
  expect(metrics).toMatch(/^sotto_limits_passed_total\{limit="backlogBytes"\} 0$/m)
  expect((await fetch(`${url}/metrics`)).status).toBe(404)
  // No metric may have a label that identifies a meeting or a seat.
  const labels = [...metrics.matchAll(/^sotto_\w+\{(.*)\}/gm)].map(([, label]) => label)
  expect(labels.filter((label) => !/^(part|cause|limit)="[a-zA-Z-]+"$/.test(label))).toEqual([])

  server.child.kill('SIGTERM')
  await expect(ada.notices).toContainText('The server is about to stop')
  expect((await fetch(`${url}/readyz`)).status).toBe(503)
  expect((await fetch(`${url}/healthz`)).status).toBe(200)
  const { ticks } = dev
  await expect.poll(() => dev.ticks).toBeGreaterThan(ticks + 10)
  await dev.hears('Cleo')
  for (const bot of [cleo, dev]) bot.participant.leave()
  await ada.page.close()
  expect(await server.exited).toBe(0)

  const events = server.output
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))
  expect(events.map(({ msg }) => msg).filter((msg) => msg !== 'totals')).toEqual(['listening', 'draining'])
  const { meeting, secret } = parseInvite(link)
  const told = Buffer.from(server.output + metrics)
  const secrets = [ada.name, TOKEN, link.slice(-32), meeting, secret]
  expect(String(told)).not.toMatch(/\b(Cleo|Dev\b|room|mute|speak)/i)
  expect(secrets.filter((one) => encodingsOf(one).some((encoding) => told.includes(encoding)))).toEqual([])
})

test('with no direct route, a meeting works through coturn, and the doctor says which routes are blocked @long', async ({
  sotto,
  openTab,
  admitBot,
}, info) => {
  test.skip(!findServer('turnserver'), 'coturn is not installed')
  // Nothing listens at this address.
  const announced = '127.0.0.77'
  await using coturn = await startCoturn(
    info.outputPath(),
    await certificateIn(info.outputPath()),
    SECRET,
    announced,
  )
  const turn = [
    `turn:127.0.0.1:${coturn.port}`,
    `turn:127.0.0.1:${coturn.port}?transport=tcp`,
    `turns:localhost:${coturn.tlsPort}`,
  ]
  const flags = ['--host', '127.0.0.1', '--announce', announced, '--turn-secret', SECRET, '--turn', ...turn]
  const { href } = await addressOf(sotto('serve', '--port', '0', ...flags))
  const doctor = sotto('doctor', href)
  expect((await verdicts(doctor)).slice(-6), doctor.output).toEqual([
    'UDP FAILED',
    'TCP FAILED',
    'fallback ok',
    'TURN ok',
    'TURN ok',
    'TURN ok',
  ])
  expect(doctor.output).toMatch(/Let UDP port \d+ through the firewall/)
  expect(await doctor.exited).toBe(1)

  const ada = await openTab('Ada')
  const ben = await admitBot('Ben', await ada.host(href), ada)
  await ada.hears('Ben')
  await ben.hears('Ada')
  await expect(ada.page.getByRole('banner')).not.toContainText('WebSocket')
})

test('the doctor finds each fault of a TURN server, although the direct route works @long', async ({
  sotto,
}, info) => {
  test.skip(!findServer('turnserver'), 'coturn is not installed')
  const certificate = await certificateIn(info.outputPath())
  const start = (secret) => startCoturn(info.outputPath(secret), certificate, secret, '127.0.0.77')
  await using right = await start(SECRET)
  await using wrongSecret = await start(`not-${SECRET}`)
  const turn = [right.port, wrongSecret.port, await freePort()].map((port) => `turn:127.0.0.1:${port}`)
  turn.push(`turns:localhost:${await freePort()}`)
  const flags = ['--host', '127.0.0.1', '--turn-secret', SECRET, '--turn', ...turn]
  const doctor = sotto('doctor', (await addressOf(sotto('serve', '--port', '0', ...flags))).href)
  expect((await verdicts(doctor)).slice(-7), doctor.output).toEqual([
    'UDP ok',
    'TCP ok',
    'fallback ok',
    'TURN ok',
    'TURN FAILED',
    'TURN FAILED',
    'TURN FAILED',
  ])
  expect(doctor.output).toMatch(/error 401[^]*static-auth-secret[^]*ECONNREFUSED/)
})

test('a meeting works over IPv6 with a self-signed certificate', async ({ sotto }, info) => {
  const addresses = Object.values(networkInterfaces()).flat()
  test.skip(!addresses.some(({ address }) => address === '::1'), 'This machine has no IPv6')
  const url = await addressOf(
    sotto('serve', '--port', '0', '--host', '::1', '--self-signed', '--state-dir', info.outputPath()),
  )
  const doctor = sotto('doctor', url.href)
  expect(await verdicts(doctor)).toEqual(expect.arrayContaining(['certificate warning', 'UDP ok', 'TCP ok']))
  expect(doctor.output).toContain('Sound goes to ::1.')
})
