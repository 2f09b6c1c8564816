import { randomInt } from 'node:crypto'
import { jetstream } from '@nats-io/jetstream'
import { type KV, Kvm } from '@nats-io/kv'
import { type NatsConnection, TimeoutError } from '@nats-io/transport-node'
import { LEASE_LIFE_MS } from '../../core/cluster/lease-cache.ts'
import { CLUSTER_VERSION } from '../../core/cluster/messages.ts'
import { MAX_NODES } from '../../core/common/seat-numbers.ts'
import { StartError } from '../../start-error.ts'
import type { ClusterSettings } from './settings.ts'

const BEACON_LIFE_MS = 5000
const REQUEST_MS = 2000
const LISTING_TRIES = 10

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

/** NATS can give the listing to one of its servers that has died, and the request then times out. */
async function keysOf(bucket: KV, tries = LISTING_TRIES): Promise<string[]> {
  try {
    const keys: string[] = []
    for await (const key of await bucket.keys()) keys.push(key)
    return keys
  } catch (error) {
    if (tries === 1 || !(error instanceof TimeoutError)) throw error
    return keysOf(bucket, tries - 1)
  }
}

export async function checkVersions(nodes: KV): Promise<void> {
  for (const key of await keysOf(nodes)) {
    const version = (await nodes.get(key))?.value[0] ?? CLUSTER_VERSION
    if (version !== CLUSTER_VERSION)
      throw new StartError(
        `Node ${key} speaks version ${version} of the cluster protocol, and this one version ${CLUSTER_VERSION}. Run the same release on both, or give this one another --cluster-name.`,
      )
  }
}

/** The number is random, so that a restarted node is not mistaken for its former self. */
export async function claimNodeNumber(nodes: KV): Promise<number> {
  for (let tries = 1; ; tries++) {
    const node = randomInt(1, MAX_NODES + 1)
    try {
      await nodes.create(String(node), Uint8Array.of(CLUSTER_VERSION))
      return node
    } catch (error) {
      if (tries === 10) throw error
    }
  }
}
