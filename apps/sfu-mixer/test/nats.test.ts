import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Kvm } from '@nats-io/kv'
import { connect } from '@nats-io/transport-node'
import { pino } from 'pino'
import { describe, expect, onTestFinished, test } from 'vitest'
import { findServer } from '../../../scripts/test-servers.mjs'
import { startNats } from '../../../testbed/processes/nats.ts'
import { NatsBus } from '../src/adapters/nats/nats-bus.ts'
import { selfSigned } from '../src/adapters/tls/self-signed.ts'

async function joining(settings) {
  const nats = await NatsBus.join(settings, pino({ enabled: false }))
  await nats.close()
  return 'joined'
}

describe.skipIf(!findServer('nats-server'))('a node', () => {
  test('joins with credentials over TLS, and is otherwise told which is wrong, without the password', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'sotto-nats-'))
    onTestFinished(() => rmSync(folder, { recursive: true }))
    const { cert, key } = await selfSigned(folder, ['localhost', '127.0.0.1'])
    await using nats = await startNats(-1, [
      '-js',
      '--user',
      'sotto',
      '--pass',
      'a+b@c',
      '--tlscert',
      cert,
      '--tlskey',
      key,
    ])
    const as = (password) => [`tls://sotto:${password}@localhost:${nats.port}`]
    expect(await joining({ urls: as('a+b%40c'), ca: cert })).toBe('joined')
    await expect(joining({ urls: as('hunter2'), ca: cert })).rejects.toThrow(
      /^NATS does not accept the credentials(?!.*hunter2)/,
    )
    await expect(joining({ urls: as('a+b%40c') })).rejects.toThrow('--cluster-ca')
  })

  test('is told of a NATS that is missing, plain, or without JetStream', async () => {
    const nats = await startNats(-1, [])
    await expect(joining({ urls: [nats.url] })).rejects.toThrow('Start it with -js')
    await expect(joining({ urls: [nats.url.replace('nats', 'tls')] })).rejects.toThrow('TLS to NATS failed')
    await nats.stop()
    await expect(joining({ urls: [nats.url] })).rejects.toThrow('NATS cannot be reached')
    await expect(joining({ urls: ['localhost:4222'] })).rejects.toThrow('is written like')
  })

  test('does not join nodes of another version, unless under another name', async () => {
    await using nats = await startNats()
    await joining({ urls: [nats.url] })
    const other = await connect({ servers: nats.url })
    await (await new Kvm(other).open('sotto-nodes')).put('7', Uint8Array.of(1, 0))
    await other.close()
    await expect(joining({ urls: [nats.url] })).rejects.toThrow(
      'Node 7 speaks version 1 of the cluster protocol',
    )
    expect(await joining({ urls: [nats.url], name: 'next' })).toBe('joined')
  })
})
