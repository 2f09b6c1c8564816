import { spawn } from 'node:child_process'
import { generateKeyPairSync } from 'node:crypto'
import { once } from 'node:events'
import { copyFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { connect } from 'node:tls'
import { fileURLToPath } from 'node:url'
import { readCertificate, selfSigned, startServer } from '@sotto/sfu-mixer'
import { pino } from 'pino'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { workerPath } from '../../../scripts/mediasoup-worker/locate.mjs'
import { RawClient } from '../../../testbed/bots/raw-client.ts'
import { checkCertificate } from '../src/doctor/certificate.ts'
import { checkWorker } from '../src/doctor/signalling.ts'

const folder = mkdtempSync(join(tmpdir(), 'sotto-serve-'))
afterAll(() => rmSync(folder, { recursive: true }))
const [first, second] = await Promise.all(
  ['a', 'b'].map((name) => selfSigned(join(folder, name), ['localhost'])),
)
const PATIENTLY = { timeout: 60_000 }

function sotto(args, variables = {}) {
  const main = fileURLToPath(new URL('../src/main.ts', import.meta.url))
  const env = { ...process.env, MEDIASOUP_WORKER_BIN: workerPath(), SOTTO_PORT: '0', ...variables }
  const child = spawn(process.execPath, [main, ...args], { env })
  const run = { output: '', status: once(child, 'close').then(([status]) => status) }
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (run.output += text))
  onTestFinished(async () => {
    child.kill('SIGINT')
    await run.status
  })
  return run
}

async function serverWith(options) {
  const server = await startServer({
    port: 0,
    host: '127.0.0.1',
    workerBin: workerPath(),
    maxLoadPercent: 1000,
    ...options,
  })
  onTestFinished(() => server.close())
  return server
}

async function fingerprintAt({ url }) {
  const socket = connect({ host: '127.0.0.1', port: new URL(url).port, rejectUnauthorized: false })
  await once(socket, 'secureConnect')
  const { fingerprint256 } = socket.getPeerCertificate()
  socket.destroy()
  return fingerprint256
}

const locked = join(folder, 'locked.pem')
const privateKeyEncoding = { type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'a phrase' }
writeFileSync(locked, generateKeyPairSync('ed25519', { privateKeyEncoding }).privateKey)

test.each([
  [{ tls: { cert: first.cert, key: second.key } }, 'does not belong to the first certificate'],
  [{ tls: { cert: first.key, key: first.cert } }, 'swapped'],
  [{ tls: { cert: first.cert, key: first.cert } }, 'holds no private key'],
  [{ tls: { cert: first.cert, key: locked } }, 'has a passphrase'],
  [{ tls: { cert: join(folder, 'gone.pem'), key: first.key } }, 'gone.pem cannot be read. Check the path'],
  [{ tls: { cert: folder, key: first.key } }, 'is not a file'],
  [{ host: '0.0.0.0' }, 'needs --announce'],
  [{ mediaHost: '198.51.100.9' }, 'not an address of this machine. Behind a NAT'],
  [{ announcedAddress: '203.0.113.7:3000' }, 'with no port'],
  [{ announcedAddress: '2001:db8::1' }, 'Listen on :: for both'],
  [{ trustedProxies: ['nginx'] }, 'not an address of a proxy'],
  [{ turn: { urls: ['turn.example.org'], secret: 'x'.repeat(16) } }, 'not the address of a TURN server'],
  [{ turn: { urls: ['turn:turn.example.org'], secret: 'short' } }, 'openssl rand'],
])('a server does not start with %j, and says why', async (options, words) => {
  await expect(serverWith(options)).rejects.toThrow(words)
})

test.each([
  [{ SOTTO_TCP_PORT: 'eighty' }, /SOTTO_TCP_PORT.*A port is a number/],
  [{ SOTTO_SELF_SIGNED: 'maybe' }, /Set it to true or false/],
  [
    { SOTTO_SELF_SIGNED: 'false', SOTTO_PROT: '80', SOTTO_CERT: 'a.pem' },
    /SOTTO_PROT is not a setting.*--cert needs --key/s,
  ],
])('the variables %j are refused with the remedy', async (variables, words) => {
  const run = sotto(['serve'], variables)
  expect(await run.status).toBe(1)
  expect(run.output).toMatch(words)
})

test('a renewed certificate is served without a restart, and half a renewal is not', async () => {
  const tls = { cert: join(folder, 'live-cert.pem'), key: join(folder, 'live-key.pem') }
  for (const part of ['cert', 'key']) copyFileSync(first[part], tls[part])
  let logged = ''
  const server = await serverWith({ tls, log: pino({}, { write: (line) => (logged += line) }) })
  const [old, renewed] = [first, second].map((files) => readCertificate(files).leaf.fingerprint256)
  const plain = await fetch(`${server.url.replace('https', 'http')}join`, { redirect: 'manual' })
  expect(plain.headers.get('location')).toBe(`${server.url}join`)

  copyFileSync(second.cert, tls.cert)
  await expect.poll(() => logged, PATIENTLY).toContain('the old one stays')
  expect(await fingerprintAt(server)).toBe(old)
  copyFileSync(second.key, tls.key)
  await expect.poll(() => fingerprintAt(server), PATIENTLY).toBe(renewed)
})

test('the self-signed mode shows a code for phones, and keeps its certificate while the address stays', async () => {
  const stateDir = join(folder, 'state')
  const run = sotto(['serve', '--self-signed', '--host', '127.0.0.1'], { SOTTO_STATE_DIR: stateDir })
  await expect.poll(() => run.output, PATIENTLY).toContain('Sotto is ready')
  const url = /Everyone opens (\S+),/.exec(run.output)[1]
  const fingerprint = await fingerprintAt({ url })
  expect(run.output).toContain(`\n${fingerprint}\n`)
  expect(run.output.split('\n').filter((line) => line.includes('\u001B[4')).length).toBeGreaterThan(20)

  const kept = await selfSigned(stateDir, ['127.0.0.1'])
  expect([readCertificate(kept).leaf.fingerprint256, statSync(kept.key).mode & 0o77]).toEqual([
    fingerprint,
    0,
  ])
  expect(
    readCertificate(await selfSigned(stateDir, ['192.168.1.9'])).leaf.checkIP('192.168.1.9'),
  ).toBeDefined()
})

describe('the log', () => {
  const AS_TERMINAL = { NODE_OPTIONS: '--import=data:text/javascript,process.stderr.isTTY=true' }

  async function start(flags, variables) {
    const run = sotto(['serve', ...flags], variables)
    await expect.poll(() => run.output, PATIENTLY).toMatch(/Sotto is ready.*\n/)
    return run
  }

  test('on a terminal shows nothing at a normal start, and a warning as plain text', async () => {
    const run = await start([], AS_TERMINAL)
    const headers = { 'x-forwarded-for': '192.0.2.1' }
    await new RawClient(/http\S+/.exec(run.output)[0], { headers }).expect('hello')
    await expect
      .poll(() => run.output, PATIENTLY)
      .toMatch(
        /^Sotto is ready. Open \S+\nThis machine can carry about \d+ people.*\nWarning: [^{]*proxy[^{]*\n$/,
      )
  })

  test.each([
    ['in a pipe', [], {}],
    ['on a terminal with a level as a flag', ['--log-level', 'info'], AS_TERMINAL],
    ['on a terminal with a level as a variable', [], { ...AS_TERMINAL, SOTTO_LOG_LEVEL: 'info' }],
  ])('%s is JSON', async (_, flags, variables) => {
    const run = await start(flags, variables)
    await expect.poll(() => run.output, PATIENTLY).toMatch(/^\{"level":30,.*"msg":"listening"\}$/m)
  })
})

test('only a proxy that is trusted can tell clients apart', async () => {
  const greetings = async (trustedProxies) => {
    const { url } = await serverWith({
      host: 'localhost',
      trustedProxies,
      limits: { connectionsPerAddress: 1 },
    })
    const from = (address) => new RawClient(url, { headers: { 'x-forwarded-for': address } }).expect('hello')
    return [await from('192.0.2.1'), await from('192.0.2.2')].filter(Boolean).length
  }
  expect([await greetings([]), await greetings(['127.0.0.0/8', '::1'])]).toEqual([1, 2])
})

test('the doctor tells a missing server, a stranger and a dead proxy apart', async () => {
  const stranger = createServer(({ url }, response) =>
    response.writeHead(url.startsWith('/proxy/') ? 502 : 200).end('\u001B[2J'),
  )
  await once(stranger.listen(0, '127.0.0.1'), 'listening')
  const address = `127.0.0.1:${stranger.address().port}`
  const said = async (check, url) => (await check(new URL(url))).says
  expect(await said(checkWorker, `http://${address}/`)).toContain('is not Sotto')
  expect(await said(checkCertificate, `https://${address}/`)).toContain('does not speak HTTPS')
  const run = sotto(['doctor', `http://${address}/proxy/join#secret`])
  expect([await run.status, run.output]).toEqual([1, expect.stringContaining('Sotto behind it does not')])
  await once(stranger.close(), 'close')
  expect(await said(checkCertificate, `https://${address}/`)).toContain('Nothing listens')
})
