import { randomInt } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { jetstream, JetStreamApiError } from '@nats-io/jetstream'
import { type KV, Kvm } from '@nats-io/kv'
import { type NatsConnection, RequestError, TimeoutError } from '@nats-io/transport-node'
import { LEASE_LIFE_MS } from '../../core/cluster/lease-cache.ts'
import { CLUSTER_VERSION } from '../../core/cluster/messages.ts'
import { MAX_NODES } from '../../core/common/seat-numbers.ts'
import { StartError } from '../../start-error.ts'
import type { ClusterSettings } from './settings.ts'

const BEACON_LIFE_MS = 5000
const REQUEST_MS = 2000
export const RETRY_MS = 500
/** An election takes up to 9 s, and may have to be repeated. */
const ENROL_MS = 30_000

export type Buckets = Record<'nodes' | 'leases', KV>

export async function openBuckets(connection: NatsConnection, settings: ClusterSettings): Promise<Buckets> {
  const { name = 'sotto', replicas = 1 } = settings
  // A bucket's own `timeout` option has no effect.
  const client = jetstream(connection, { timeout: REQUEST_MS })
  async function open(suffix: string, ttl: number): Promise<KV> {
    const bucket = await new Kvm(client).create(`${name}-${suffix}`, {
      ttl,
      replicas,
      history: 1,
      storage: 'memory',
    })
    // A bucket that exists keeps the settings that it was made with.
    const { config } = (await bucket.status()).streamInfo
    if (config.num_replicas < replicas)
      await (await client.jetstreamManager()).streams.update(config.name, { num_replicas: replicas })
    return bucket
  }
  return { nodes: await open('nodes', BEACON_LIFE_MS), leases: await open('leases', LEASE_LIFE_MS) }
}

/** Opens the buckets and claims a node number. It waits for a NATS that is starting, or has just lost a server. */
export async function enrol(
  connection: NatsConnection,
  settings: ClusterSettings,
): Promise<{ buckets: Buckets; node: number }> {
  // The client has no `info` while it reconnects.
  const hasJetStream = connection.info?.jetstream
  for (const end = performance.now() + ENROL_MS; ; await sleep(RETRY_MS)) {
    try {
      const buckets = await openBuckets(connection, settings)
      await checkVersions(buckets.nodes)
      return { buckets, node: await claimNodeNumber(buckets.nodes) }
    } catch (error) {
      if (!hasJetStream || !isUnanswered(error)) throw error
      if (performance.now() > end)
        throw new StartError(
          `NATS's JetStream has not answered for ${ENROL_MS / 1000} s. Check that most of its servers are running, and reach each other.`,
        )
    }
  }
}

/** What a request meets while JetStream elects a leader, or when it is given to a server that has died. */
function isUnanswered(error: unknown): boolean {
  return (
    error instanceof TimeoutError ||
    (error instanceof JetStreamApiError && error.status === 503) ||
    (error instanceof RequestError && error.isNoResponders()) ||
    (error instanceof Error && isUnanswered(error.cause))
  )
}

async function checkVersions(nodes: KV): Promise<void> {
  const keys: string[] = []
  for await (const key of await nodes.keys()) keys.push(key)
  for (const key of keys) {
    const version = (await nodes.get(key))?.value[0] ?? CLUSTER_VERSION
    if (version !== CLUSTER_VERSION)
      throw new StartError(
        `Node ${key} speaks version ${version} of the cluster protocol, and this one version ${CLUSTER_VERSION}. Run the same release on both, or give this one another --cluster-name.`,
      )
  }
}

/** The number is random, so that a restarted node is not mistaken for its former self. */
async function claimNodeNumber(nodes: KV): Promise<number> {
  for (let tries = 1; ; tries++) {
    const node = randomInt(1, MAX_NODES + 1)
    try {
      await nodes.create(String(node), Uint8Array.of(CLUSTER_VERSION))
      return node
    } catch (error) {
      if (tries === 10 || isUnanswered(error)) throw error
    }
  }
}
