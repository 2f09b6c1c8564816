// Starts a real nginx, coturn or tinyproxy on loopback. The first two are configured from the files in deploy/.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { findServer } from '../../scripts/test-servers.mjs'

export async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1')
  await once(listener, 'listening')
  const { port } = listener.address()
  await once(listener.close(), 'close')
  return port
}

/** A file from deploy/, with its placeholders filled in as an operator would. */
export function filledIn(name, changes) {
  return changes.reduce(
    (text, [from, to]) => {
      expect(text).toContain(from)
      return text.replaceAll(from, to)
    },
    readFileSync(new URL(`../../deploy/${name}`, import.meta.url), 'utf8'),
  )
}

async function start(program, args, port) {
  const child = spawn(findServer(program), args)
  const closed = once(child, 'close')
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text))
  const stop = () => (child.kill(), closed)
  const listens = () => {
    const socket = connect(port, '127.0.0.1')
    return once(socket, 'connect').then(
      () => (socket.destroy(), 'yes'),
      () => output,
    )
  }
  try {
    await expect.poll(listens, { intervals: [50] }).toBe('yes')
  } catch (error) {
    await stop()
    throw error
  }
  return { port, [Symbol.asyncDispose]: stop }
}

export async function startNginx(folder, { cert, key }, sottoPort, moreChanges = []) {
  const [port, plainPort] = [await freePort(), await freePort()]
  const site = filledIn('nginx.conf', [
    ['listen 80;\n    listen [::]:80;', `listen 127.0.0.1:${plainPort};`],
    ['listen 443 ssl;\n    listen [::]:443 ssl;', `listen 127.0.0.1:${port} ssl;`],
    ['/etc/letsencrypt/live/meet.example.org/fullchain.pem', cert],
    ['/etc/letsencrypt/live/meet.example.org/privkey.pem', key],
    ['/var/log/nginx/error.log', 'stderr'],
    ['127.0.0.1:3000', `127.0.0.1:${sottoPort}`],
    ...moreChanges,
  ])
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  )
  mkdirSync(folder, { recursive: true })
  const main = `daemon off; master_process off; pid nginx.pid; events {} http { ${temporary.join(' ')}\n${site} }`
  writeFileSync(join(folder, 'nginx.conf'), main)
  return start('nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], port)
}

/** Imitates a NAT: only coturn knows that the address `announced` leads to 127.0.0.1. */
export async function startCoturn(folder, { cert, key }, secret, announced) {
  const [port, tlsPort] = [await freePort(), await freePort()]
  const settings = filledIn('turnserver.conf', [
    ['listening-port=3478', `listening-port=${port}`],
    ['YOUR_SECRET', secret],
    ['#external-ip', 'external-ip'],
    ['#allowed-peer-ip', 'allowed-peer-ip'],
    ['203.0.113.7', announced],
    ['10.0.0.7', '127.0.0.1'],
    ['no-tcp-relay', 'no-tcp-relay\nlistening-ip=127.0.0.1\nrelay-ip=127.0.0.1\nallow-loopback-peers'],
    [
      '#aux-server=203.0.113.8:443',
      `aux-server=127.0.0.1:${tlsPort}\ntls-listening-port=${await freePort()}`,
    ],
    ['#cert=/etc/coturn/fullchain.pem', `cert=${cert}`],
    ['#pkey=/etc/coturn/privkey.pem', `pkey=${key}`],
    ['syslog', `log-file=stdout\npidfile=${join(folder, 'turn.pid')}\nuserdb=${join(folder, 'turn.db')}`],
  ])
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'turnserver.conf'), settings)
  return { ...(await start('turnserver', ['-c', join(folder, 'turnserver.conf')], port)), tlsPort }
}

/** A proxy like a strict office's: it passes nothing but CONNECT to one port. */
export async function startConnectProxy(folder, allowedPort) {
  const port = await freePort()
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'allowed'), `^[a-z0-9.]+:${allowedPort}$\n`)
  const filter = `Filter "${join(folder, 'allowed')}"\nFilterURLs On\nFilterType ere\nFilterDefaultDeny Yes`
  const settings = `Port ${port}\nListen 127.0.0.1\nConnectPort ${allowedPort}\nTimeout 600\n${filter}\n`
  writeFileSync(join(folder, 'tinyproxy.conf'), settings)
  return start('tinyproxy', ['-d', '-c', join(folder, 'tinyproxy.conf')], port)
}
