import { setTimeout as sleep } from 'node:timers/promises'
import { connect, type NatsConnection } from '@nats-io/transport-node'
import type { Logger } from 'pino'
import type { ClusterBus, ClusterNode } from '../../core/cluster/cluster-node.ts'
import type { UpdateLease } from '../../core/cluster/lease-cache.ts'
import { CLUSTER_VERSION } from '../../core/cluster/messages.ts'
import { StartError } from '../../start-error.ts'
import { BucketWatch } from './bucket-watch.ts'
import { type Buckets, enrol, openBuckets, RETRY_MS } from './buckets.ts'
import { type ClusterSettings, connectionFor, explainNats } from './settings.ts'

/** The sums of 16 rooms at 256 bits and 48 kHz come to 0.9 MB. */
const MIN_PAYLOAD_BYTES = 1024 * 1024

/** The cluster's bus on NATS: one subject for each node, and watched buckets of beacons and leases. */
export class NatsBus implements ClusterBus {
  readonly node: number
  readonly #connection: NatsConnection
  readonly #settings: ClusterSettings
  readonly #log: Logger
  #buckets: Buckets
  #connected = true
  #watches: Record<keyof Buckets, BucketWatch> | undefined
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
      const { buckets, node } = await enrol(connection, settings)
      return new NatsBus(connection, buckets, node, settings, log)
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
    const watchFor = (method: 'receiveBeacon' | 'receiveLease'): BucketWatch =>
      new BucketWatch((key, value) => {
        cluster[method](key, value, performance.now())
        afterEvent()
      }, this.#log)
    const watches = (this.#watches = { nodes: watchFor('receiveBeacon'), leases: watchFor('receiveLease') })
    const watch = (): Promise<unknown> =>
      Promise.all([watches.nodes.start(this.#buckets.nodes), watches.leases.start(this.#buckets.leases)])
    // A watch that fails stays silent, and is then started again.
    await watch().catch(() => {})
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
    if (!this.#connected) return
    this.#watches?.nodes.put(String(this.node), bytes)
    this.#watches?.leases.put(`node-${this.node}`, Uint8Array.of(CLUSTER_VERSION))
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
    for (const watch of Object.values(this.#watches ?? {})) watch.stop()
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
