import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { connect as connectTcp, createServer } from 'node:net'
import { Kvm } from '@nats-io/kv'
import { connect } from '@nats-io/transport-node'
import { findServer } from '../scripts/test-servers.mjs'
import { startNats } from '../testbed/processes/nats.ts'
import { expect, test } from './support/fixtures.ts'
import { filledIn, freePort } from './support/servers.ts'

test.skip(!findServer('nats-server'), 'nats-server is not installed')

const LOGIN = { user: 'sotto', pass: 'for-the-test' }

/** Three servers, set up from deploy/nats-server.conf, with its permissions. */
async function startNatsCluster(stack, info) {
  const routes = [await freePort(), await freePort(), await freePort()]
  const starting = routes.map(async (route, i) => {
    const path = info.outputPath(`nats-${i}.conf`)
    const changes = [
      ['nats-one', `nats-${i}`],
      ['listen: 10.0.0.1:4222', ''],
      ['listen: 10.0.0.1:6222', `listen: 127.0.0.1:${route}`],
      ...routes.map((port, k) => [`10.0.0.${k + 1}:6222`, `127.0.0.1:${port}`]),
      ['store_dir: /var/lib/nats', ''],
      ['YOUR_PASSWORD', LOGIN.pass],
    ]
    writeFileSync(path, filledIn('nats-server.conf', changes))
    return stack.use(await startNats(-1, ['-c', path]))
  })
  return Promise.all(starting)
}

const clusterFlags = (nats) => [
  '--cluster',
  ...nats.map(({ url }) => url.replace('//', `//${LOGIN.user}:${LOGIN.pass}@`)),
  '--cluster-replicas',
  '3',
]

/** Passes each connection to the port in `target`. */
async function startBalancer(stack) {
  const balancer = { port: 0, target: 0 }
  const listener = createServer((client) => {
    const node = connectTcp(balancer.target, '127.0.0.1')
    client.pipe(node).pipe(client)
    for (const socket of [client, node]) {
      socket.on('error', () => [client, node].forEach((end) => end.destroy()))
      stack.defer(() => socket.destroy())
    }
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  stack.defer(() => void listener.close())
  return Object.assign(balancer, { port: listener.address().port })
}

test('tabs at a shared name keep their meeting as a NATS server dies, then a node, and a new node takes over @long', async ({
  serve,
  openTab,
}, info) => {
  await using stack = new AsyncDisposableStack()
  const nats = await startNatsCluster(stack, info)
  const client = await connect({ servers: nats.map(({ url }) => url), ...LOGIN })
  stack.defer(() => client.close())
  // An earlier node has made this bucket with one replica.
  const makeBucket = () => new Kvm(client).create('sotto-leases', { ttl: 30_000, storage: 'memory' })
  await expect(makeBucket).toPass()

  const balancer = await startBalancer(stack)
  const shared = `http://meet.localhost:${balancer.port}/`
  async function startNode(name, ...moreFlags) {
    const port = await freePort()
    const cluster = [...clusterFlags(nats), '--cluster-url', shared]
    const flags = ['--host', '127.0.0.1', '--node-url', `http://${name}.meet.localhost:${port}/`, ...cluster]
    return serve(port, ...flags, ...moreFlags)
  }
  const metricsPort = String(await freePort())
  const [one, two] = [await startNode('one', '--metrics-port', metricsPort), await startNode('two')]
  const leases = await makeBucket()
  expect((await leases.status()).replicas).toBe(3)

  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  // Ben's sound needs a second socket, which has to find his own node.
  await ben.page.addInitScript(() => delete window.RTCPeerConnection)
  balancer.target = one.port
  const link = await ada.host(shared)
  await expect(ada.page.getByRole('banner')).toContainText('Sound is encrypted')
  balancer.target = two.port
  await ben.enter(link, ada)
  async function expectSound() {
    await ben.button('Mute').click()
    await ada.hears()
    await ben.button('Unmute').click()
    await ada.hears('Ben')
    await ben.hears('Ada')
    for (const { notices } of [ada, ben]) await expect(notices).not.toContainText(/lost|cut off/)
  }
  await expectSound()

  // The server that holds the most watches, whose death NATS's client would take a minute to notice.
  const manager = leases.jsm
  const watches = [
    ...(await manager.consumers.list('KV_sotto-nodes').next()),
    ...(await manager.consumers.list('KV_sotto-leases').next()),
  ]
  const held = nats.map((_, i) => watches.filter(({ cluster }) => cluster.leader === `nats-${i}`).length)
  await nats[held.indexOf(Math.max(...held))].stop()
  await ada.page.waitForTimeout(3000)
  await expectSound()

  await ben.expectNoticeAfter(() => two.stop('SIGKILL'), /The connection was lost/)
  await expect(ben.notices).not.toContainText('The connection was lost')
  await expectSound()

  // The shared name still leads to a dead node, so the tabs can reach this one only by its own.
  await startNode('three')
  const metrics = async () => (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()
  await expect.poll(metrics).toMatch(/^sotto_cluster_nodes 2$/m)
  await ada.page.waitForTimeout(2000)
  await ben.expectNoticeAfter(() => one.stop('SIGKILL'), /The connection was lost/)
  await expect(ben.notices).not.toContainText('The connection was lost')
  await expectSound()
})

test('a node starts while NATS is starting, and while it elects a new leader @long', async ({
  serve,
}, info) => {
  await using stack = new AsyncDisposableStack()
  const nats = await startNatsCluster(stack, info)
  await serve(0, ...clusterFlags(nats))

  const client = await connect({ servers: nats.map(({ url }) => url), ...LOGIN })
  const { streamInfo } = await (await new Kvm(client).open('sotto-nodes')).status()
  await client.close()
  await nats.find((_, i) => streamInfo.cluster.leader === `nats-${i}`).stop()
  const node = await serve(0, ...clusterFlags(nats))
  expect((await fetch(new URL('readyz', node.url))).status).toBe(200)
})
