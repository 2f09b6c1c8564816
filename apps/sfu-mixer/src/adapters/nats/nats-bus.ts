import { randomInt } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type KV, type KvEntry, Kvm } from '@nats-io/kv'
import { connect, type NatsConnection } from '@nats-io/transport-node'
import type { Logger } from 'pino'
import type { ClusterBus, ClusterNode } from '../../core/cluster/cluster-node.ts'
import { LEASE_LIFE_MS, type UpdateLease } from '../../core/cluster/lease-cache.ts'
import { CLUSTER_VERSION } from '../../core/cluster/messages.ts'
import { MAX_NODES } from '../../core/common/seat-numbers.ts'
import { StartError } from '../../start-error.ts'
import { type ClusterSettings, connectionFor, explainNats } from './settings.ts'

const BEACON_LIFE_MS = 5000
const REQUEST_MS = 2000
const RETRY_MS = 500
/** The sums of 16 rooms at 256 bits and 48 kHz come to 0.9 MB. */
const MIN_PAYLOAD_BYTES = 1024 * 1024

type Buckets = Record<'nodes' | 'leases', KV>

/** The cluster's bus on NATS: one subject for each node, and watched buckets of beacons and leases. */
export class NatsBus implements ClusterBus {
  readonly node: number
  readonly #connection: NatsConnection
  readonly #settings: ClusterSettings
  readonly #log: Logger
  #buckets: Buckets
  #connected = true
  #stopWatching = (): void => {}
  /** For each lease that is being written, the update that waits for that write to finish. */
  readonly #writing = new Map<string, Parameters<UpdateLease>[1] | undefined>()

  private constructor(
    connection: NatsConnection,
    buckets: Buckets,
    node: number,
    settings: ClusterSettings,
    log: Logger,
  ) {
    this.#connection = connection
    this.#buckets = buckets
    this.node = node
    this.#settings = settings
    this.#log = log
  }

  static async join(settings: ClusterSettings, log: Logger): Promise<NatsBus> {
    let connection: NatsConnection | undefined
    try {
      connection = await connect(connectionFor(settings))
      if (connection.info!.max_payload < MIN_PAYLOAD_BYTES)
        throw new StartError("NATS's max_payload is below 1 MB, which the sums of many rooms need. Raise it.")
      const buckets = await openBuckets(connection, settings)
      await checkVersions(buckets.nodes)
      return new NatsBus(connection, buckets, await claimNodeNumber(buckets.nodes), settings, log)
    } catch (error) {
      await connection?.close()
      throw explainNats(error)
    }
  }

  async serve(cluster: ClusterNode, afterEvent: () => void): Promise<void> {
    this.#connection.subscribe(this.#subjectOf(this.node), {
      callback: (error, message) => {
        if (error) return
        cluster.receive(message.data, performance.now())
        afterEvent()
      },
    })
    const read = async (entries: AsyncIterable<KvEntry>, pass: (entry: KvEntry) => void): Promise<void> => {
      try {
        for await (const entry of entries) {
          if (entry.value.length > 1) pass(entry)
          afterEvent()
        }
      } catch (error) {
        this.#log.warn({ err: error }, 'a watch on NATS has ended')
      }
    }
    const watch = async (): Promise<void> => {
      const [nodes, leases] = await Promise.all([this.#buckets.nodes.watch(), this.#buckets.leases.watch()])
      this.#stopWatching()
      this.#stopWatching = () => [nodes, leases].forEach((watcher) => watcher.stop())
      void read(nodes, ({ key, value }) => cluster.receiveBeacon(key, value, performance.now()))
      void read(leases, ({ key, value }) => cluster.receiveLease(key, value, performance.now()))
    }
    await watch()
    void this.#watchConnection(async () => {
      this.#buckets = await openBuckets(this.#connection, this.#settings)
      await watch()
      cluster.reconnected()
      afterEvent()
    })
  }

  send(node: number, bytes: Uint8Array): void {
    // The NATS client would buffer the message until it reconnects, when the message would be stale.
    if (this.#connected) this.#connection.publish(this.#subjectOf(node), bytes)
  }

  publishBeacon(bytes: Uint8Array): void {
    if (this.#connected) this.#buckets.nodes.put(String(this.node), bytes).catch(() => {})
  }

  updateLease(meeting: string, decide: Parameters<UpdateLease>[1]): void {
    if (!this.#connected) return
    if (this.#writing.has(meeting)) return void this.#writing.set(meeting, decide)
    const { leases } = this.#buckets
    const write = async (): Promise<void> => {
      const stored = await leases.get(meeting)
      const next = decide(stored?.value.length ? stored.value : undefined)
      if (next) await leases.put(meeting, next, { previousSeq: stored?.revision ?? 0 })
    }
    this.#writing.set(meeting, undefined)
    // A failed write needs no retry here: the node sees that the stored lease is wrong, and writes again.
    void write()
      .catch(() => {})
      .then(() => {
        const next = this.#writing.get(meeting)
        this.#writing.delete(meeting)
        if (next) this.updateLease(meeting, next)
      })
  }

  /** Waits briefly for the last leases to be written. */
  async close(): Promise<void> {
    for (const end = performance.now() + RETRY_MS; this.#writing.size > 0 && performance.now() < end;)
      await sleep(10)
    this.#connected = false
    this.#stopWatching()
    await this.#connection.close()
  }

  #subjectOf(node: number): string {
    return `${this.#settings.name ?? 'sotto'}.node.${node}`
  }

  /** Calls `resume` after each outage, since a restarted NATS has lost its in-memory buckets and watches. */
  async #watchConnection(resume: () => Promise<void>): Promise<void> {
    let outages = 0
    const resumeAfter = async (outage: number): Promise<void> => {
      while (outage === outages && !this.#connection.isClosed()) {
        this.#connected = true
        try {
          await resume()
          return this.#log.info('NATS is back')
        } catch {
          await sleep(RETRY_MS)
        }
      }
    }
    for await (const status of this.#connection.status()) {
      if (status.type === 'reconnect') void resumeAfter(outages)
      if (status.type === 'error')
        this.#log.error({ problem: status.error.message }, 'NATS refuses this node')
      if (status.type !== 'disconnect' && status.type !== 'staleConnection') continue
      if (this.#connected) this.#log.error('NATS is away, and this node mixes only its own people')
      this.#connected = false
      outages++
    }
    this.#connected = false
  }
}

async function openBuckets(connection: NatsConnection, settings: ClusterSettings): Promise<Buckets> {
  const { name = 'sotto', replicas = 1 } = settings
  const kvm = new Kvm(connection)
  const open = (bucket: string, ttl: number): Promise<KV> =>
    kvm.create(`${name}-${bucket}`, { ttl, replicas, history: 1, storage: 'memory', timeout: REQUEST_MS })
  return { nodes: await open('nodes', BEACON_LIFE_MS), leases: await open('leases', LEASE_LIFE_MS) }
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
      if (tries === 10) throw error
    }
  }
}
