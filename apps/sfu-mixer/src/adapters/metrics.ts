// Totals for the whole server. None has a label for a meeting, a seat or an address, and none depends on speech.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { collectDefaultMetrics, Counter, Gauge, Registry } from '@prometheus-io/client'
import type { Hub } from '../core/index.ts'
import { explainListening } from '../options.ts'
import { inUrl } from './media/addresses.ts'
import type { TlsTerminator } from './tls/tls-terminator.ts'

export interface Metrics {
  url: string
  close(): void
}

type Reading = number | Partial<Record<string, number>>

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
  function add(
    Kind: typeof Counter | typeof Gauge,
    name: string,
    help: string,
    read: () => Reading,
    label?: string,
  ): void {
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
  const { stats, load } = hub
  add(Gauge, 'meetings', 'Meetings that are running', () => hub.meetingCount)
  add(Gauge, 'people', 'People who have been let into a meeting', () => hub.peopleCount)
  add(Gauge, 'connections', 'Open WebSockets', () => hub.connectionCount)
  add(Gauge, 'draining', '1 once the server has been told to stop', () => Number(hub.draining))
  add(
    Gauge,
    'planned_cores',
    'Cores that the running meetings should take',
    () => ({ ...load?.planned }),
    'part',
  )
  add(Gauge, 'used_cores', 'Cores taken in the last two seconds', () => ({ ...load?.used }), 'part')
  if (tls)
    add(
      Gauge,
      'certificate_expiry_seconds',
      'When the certificate expires',
      () => tls.certificate.leaf.validToDate.getTime() / 1000,
    )
  const { cluster } = hub
  if (cluster) {
    add(
      Gauge,
      'cluster_nodes',
      'Nodes that this one can hear, itself included',
      () => cluster.membership.others.length + Number(!cluster.membership.cutOff),
    )
    add(Counter, 'cluster_sent_bytes_total', 'Bytes sent to other nodes', () => stats.clusterBytes, 'part')
    add(Counter, 'sums_dropped_total', "Other nodes' partial sums left out", () => stats.sumsDropped, 'cause')
  }
  add(Counter, 'ticks_total', 'Ticks mixed', () => stats.ticks)
  add(Counter, 'ticks_skipped_total', 'Ticks left out because mixing fell behind', () => stats.ticksSkipped)
  add(Counter, 'frames_mixed_total', 'Frames added to a mix', () => stats.framesMixed)
  add(Counter, 'frames_dropped_total', 'Frames not mixed', () => stats.framesDropped, 'cause')
  add(Counter, 'messages_dropped_total', 'Messages not acted on', () => stats.messagesDropped, 'cause')
  add(Counter, 'masks_refused_total', 'Updates of masks refused', () => stats.masksRefused, 'cause')
  add(
    Counter,
    'limits_passed_total',
    'Clients sent away for passing a limit',
    () => stats.limitsPassed,
    'limit',
  )
  add(
    Counter,
    'refused_for_load_total',
    'Clients told that the server is too busy',
    () => stats.refusedForLoad,
  )
  add(Counter, 'worker_restarts_total', 'mediasoup workers that died', () => stats.workerRestarts)
  add(Counter, 'thread_restarts_total', 'Mixing threads that failed', () => stats.threadRestarts)
  return registry
}
