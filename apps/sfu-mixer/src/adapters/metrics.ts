// Prometheus metrics. None has a label for a meeting, a seat or an address, and none depends on speech.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { collectDefaultMetrics, Counter, Gauge, Registry } from '@prometheus-io/client'
import { LIMIT_NAMES, MaskRefusal } from '@sotto/protocol'
import { FRAME_DROPS, MESSAGE_DROPS, SUMS_DROPS } from '../core/common/server-stats.ts'
import type { Hub } from '../core/index.ts'
import { explainListening } from '../start-error.ts'
import { inUrl } from './media/addresses.ts'
import type { TlsTerminator } from './tls/tls-terminator.ts'

export interface Metrics {
  url: string
  close(): void
}

type Reading = number | Partial<Record<string, number>>

/** `increase()` misses the first event of a series that starts at 1, so every series starts at 0. */
const withZeros = (labels: readonly string[], counts: Partial<Record<string, number>>): Reading =>
  Object.fromEntries(labels.map((label) => [label, counts[label] ?? 0]))

export async function serveMetrics(
  where: { port: number; host?: string },
  hub: Hub,
  tls: TlsTerminator | undefined,
): Promise<Metrics> {
  const registry = registryFor(hub, tls)
  const server = createServer(({ url }, response) => {
    if (url !== '/metrics') return void response.writeHead(404).end('See /metrics\n')
    void registry.metrics().then((text) => response.setHeader('content-type', registry.contentType).end(text))
  })
  const { port, host = '127.0.0.1' } = where
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw explainListening(error, `TCP port ${port}`, host, '--metrics-port')
  })
  return {
    url: `http://${inUrl(host)}:${(server.address() as AddressInfo).port}/metrics`,
    close: () => server.close().closeAllConnections(),
  }
}

function registryFor(hub: Hub, tls: TlsTerminator | undefined): Registry {
  const registry = new Registry()
  collectDefaultMetrics({ register: registry })
  const adderOf =
    (Kind: typeof Counter | typeof Gauge) =>
    (name: string, help: string, read: () => Reading, label?: string): void => {
      const metric: Counter<string> | Gauge<string> = new Kind({
        name: `sotto_${name}`,
        help,
        labelNames: label ? [label] : [],
        registers: [registry],
        collect() {
          metric.reset()
          const reading = read()
          if (typeof reading === 'number') metric.inc(reading)
          else for (const [value, count] of Object.entries(reading)) metric.inc({ [label!]: value }, count)
        },
      })
    }
  const [gauge, counter] = [adderOf(Gauge), adderOf(Counter)]
  const { stats, load, cluster } = hub
  gauge('meetings', 'Meetings that are running', () => hub.meetingCount)
  gauge('people', 'People who have been let into a meeting', () => hub.peopleCount)
  gauge('connections', 'Open WebSockets', () => hub.connectionCount)
  gauge('draining', '1 once the server has been told to stop', () => Number(hub.draining))
  gauge('planned_cores', 'Cores that the running meetings should take', () => ({ ...load?.planned }), 'part')
  gauge('used_cores', 'Cores taken in the last two seconds', () => ({ ...load?.used }), 'part')
  if (tls)
    gauge(
      'certificate_expiry_timestamp_seconds',
      'When the certificate expires',
      () => tls.certificate.leaf.validToDate.getTime() / 1000,
    )
  if (cluster) {
    gauge(
      'cluster_nodes',
      'Nodes that this one can hear, itself included',
      () => cluster.liveNodes.others.length + Number(!cluster.liveNodes.cutOff),
    )
    counter('cluster_sent_bytes_total', 'Bytes sent to other nodes', () => stats.clusterBytes, 'part')
    counter(
      'sums_dropped_total',
      "Other nodes' partial sums left out",
      () => withZeros(SUMS_DROPS, stats.sumsDropped),
      'cause',
    )
  }
  counter('ticks_total', 'Ticks mixed', () => stats.ticks)
  counter('ticks_late_total', 'Ticks closed over 5 ms late', () => stats.ticksLate)
  counter('ticks_skipped_total', 'Ticks left out because mixing fell behind', () => stats.ticksSkipped)
  counter('frames_mixed_total', 'Frames added to a mix', () => stats.framesMixed)
  counter(
    'frames_dropped_total',
    'Frames not mixed',
    () => withZeros(FRAME_DROPS, stats.framesDropped),
    'cause',
  )
  counter(
    'messages_dropped_total',
    'Messages not acted on',
    () => withZeros(MESSAGE_DROPS, stats.messagesDropped),
    'cause',
  )
  counter(
    'masks_refused_total',
    'Updates of masks refused',
    () => withZeros(MaskRefusal.options, stats.masksRefused),
    'cause',
  )
  counter(
    'limits_passed_total',
    'Clients sent away for passing a limit',
    () => withZeros(LIMIT_NAMES, stats.limitsPassed),
    'limit',
  )
  counter('refused_for_load_total', 'Clients told that the server is too busy', () => stats.refusedForLoad)
  counter('worker_restarts_total', 'mediasoup workers that died', () => stats.workerRestarts)
  counter('thread_restarts_total', 'Mixing threads that failed', () => stats.threadRestarts)
  return registry
}
