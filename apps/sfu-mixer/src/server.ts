import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { maxPeopleOn } from '@sotto/he-wasm'
import {
  DEFAULT_SERVER_LIMITS,
  DEFAULT_SETTINGS,
  type ServerCapacity,
  SOCKET_BUFFER_BYTES,
  SOCKET_BUFFER_REMEDY,
} from '@sotto/protocol'
import { pino } from 'pino'
import { watchCpuUsage } from './adapters/cpu-usage.ts'
import { createHttp } from './adapters/http.ts'
import { HubTimer } from './adapters/hub-timer.ts'
import { threadedLines } from './adapters/lines/threaded-pir-engine.ts'
import { inUrl, isLoopback, isWildcard, mediaAddresses } from './adapters/media/addresses.ts'
import type { MediaSocketTokens } from './adapters/media/media-socket.ts'
import { MediaSupervisor, type SupervisorEvents } from './adapters/media/media-supervisor.ts'
import { mediaPorts, type Ports, udpPortFor } from './adapters/media/ports.ts'
import { grantedBufferBytes } from './adapters/media/socket-buffer.ts'
import { relayFor } from './adapters/media/turn.ts'
import type { Metrics } from './adapters/metrics.ts'
import { mixingPool, slownessOf, ThreadedMixEngine } from './adapters/mixing/threaded-mix-engine.ts'
import type { NatsBus } from './adapters/nats/nats-bus.ts'
import { TlsTerminator } from './adapters/tls/tls-terminator.ts'
import { serveWebSocket } from './adapters/websocket.ts'
import { files } from './core/features/files/file-server.ts'
import { polls } from './core/features/polls/board-server.ts'
import { type Feature, Hub, type ServerStats } from './core/index.ts'
import { checkOptions, machineFor, originsFor, type ServerOptions, withSlash } from './options.ts'
import { explainListening } from './start-error.ts'

export { isLoopback, isPublic, isWildcard, ownAddresses } from './adapters/media/addresses.ts'
export { readCertificate } from './adapters/tls/certificate.ts'
export { selfSigned } from './adapters/tls/self-signed.ts'
export type { ServerOptions } from './options.ts'
export { StartError } from './start-error.ts'

const STATS_LOG_MS = 60_000
const DRAIN_POLL_MS = 100
/** A watch that NATS has given to a dead server takes a few tries. */
const JOIN_MS = 15_000

export interface Server {
  readonly url: string
  readonly tcpPort: number
  /** The UDP and TCP ports of each mediasoup worker. */
  readonly mediaPorts: readonly Ports[]
  /** Where clients are told to send sound. */
  readonly announced: readonly string[]
  readonly metricsUrl: string | undefined
  /** How many people this machine can carry at the default settings, with no breakout rooms. */
  readonly mostPeople: number
  /** The same, if it had one more mediasoup worker. */
  readonly mostWithAnotherWorker: number
  readonly stats: ServerStats
  /** Settles when the server has stopped, and rejects if it stopped because of a failure. */
  readonly stopped: Promise<void>
  /** Warns the clients, and closes once no meeting is left or after that many seconds. */
  drain(seconds: number): Promise<void>
  close(): Promise<void>
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { host = 'localhost', mediaHost = host, workerBin, tap, log = pino({ enabled: false }) } = options
  const { token, turn } = options
  const limits = { ...DEFAULT_SERVER_LIMITS, ...options.limits }
  checkOptions(options, limits)
  const addresses = await mediaAddresses(mediaHost, [options.announcedAddress ?? []].flat())
  const tls = options.tls && new TlsTerminator(options.tls, log)
  const machine = machineFor(options)
  const nats =
    options.cluster &&
    (await (await import('./adapters/nats/nats-bus.ts')).NatsBus.join(options.cluster, log))
  // `url` is filled in once the server is listening.
  const clusterOptions = nats && {
    node: nats.node,
    url: '',
    bus: nats,
    warn: (problem: string, about: object) => log.warn(about, problem),
  }
  const threadFailed = (error: Error): void => {
    log.error({ err: error }, 'a mixing thread failed, and its meetings are being opened again')
    hub.stats.threadRestarts++
  }
  const threads = mixingPool(machine.mixingThreads, threadFailed)
  const features: Feature[] = [threadedLines(machine.mixingThreads, threadFailed), polls, files]
  const hub: Hub = new Hub({
    createEvaluator: (settings, failed) =>
      new ThreadedMixEngine(threads, settings, { failed, skipped: () => hub.stats.ticksSkipped++ }),
    features,
    cluster: clusterOptions,
    relay: turn && (() => relayFor(turn, Date.now())),
    limits,
    machine,
    token,
    date: Date.now,
  })
  const hubTimer = new HubTimer(hub)
  const stopped = Promise.withResolvers<void>()

  /** Empty until the ports are known. */
  const media: MediaSupervisor[] = []
  let metrics: Metrics | undefined
  const capacity: ServerCapacity = { version: 1, ...machine, maxPeople: limits.people }
  const hasMedia = (): boolean => media.length > 0 && media.every(({ running }) => running)
  const unready = (): string | undefined =>
    hub.draining ? 'draining' : hasMedia() ? undefined : 'no mediasoup worker'
  const nodeOrigins = (): Iterable<string> => hub.cluster?.liveNodes.origins ?? []
  const mediaSocketTokens: MediaSocketTokens = new Map()
  const http = await createHttp(
    {
      ...options,
      ...originsFor(options),
      nodeOrigins,
      mediaSocketTokens,
      limits,
      capacity,
      tls,
      unready,
      log,
    },
    (socket, address) =>
      media.length > 0
        ? serveWebSocket(socket, address, {
            hub,
            hubTimer,
            media,
            mediaSocketTokens,
            nodeUrl: clusterOptions?.url,
            limits,
            log,
            tap,
          })
        : socket.terminate(),
  )
  const statsTimer = setInterval(
    () => hub.meetingCount && log.info({ meetings: hub.meetingCount, stats: hub.stats }, 'totals'),
    STATS_LOG_MS,
  )
  const stopWatchingCpu = watchCpuUsage(media, (used) => {
    hub.load?.recordUsage(used)
    hub.load?.recordTicks(hub.stats)
  })

  let closing: Promise<void> | undefined
  const close = (failure?: Error): Promise<void> => (closing ??= shutDown(failure))

  async function shutDown(failure?: Error): Promise<void> {
    hub.close()
    hubTimer.stop()
    clearInterval(statsTimer)
    stopWatchingCpu()
    tls?.close()
    metrics?.close()
    await Promise.all([...media, http, threads, ...features, nats].map(async (part) => part?.close?.()))
    if (hub.stats.ticks > 0) log.info({ meetings: 0, stats: hub.stats }, 'totals')
    if (failure) stopped.reject(failure)
    else stopped.resolve()
  }

  async function drain(seconds: number): Promise<void> {
    if (hub.draining) return stopped.promise
    const start = performance.now()
    log.info({ meetings: hub.meetingCount, seconds }, 'draining')
    hub.drain(1000 * seconds, start)
    hubTimer.reschedule()
    while (hub.meetingCount > 0 && performance.now() - start < 1000 * seconds) await sleep(DRAIN_POLL_MS)
    await close()
  }

  const mediaEvents: SupervisorEvents = {
    restarting(cause) {
      log.error(cause, 'a mediasoup worker died, and is being started again')
      hub.stats.workerRestarts++
    },
    gaveUp: (cause) =>
      void close(new Error('The mediasoup worker died, and would not start again.', { cause })),
  }
  const urlOf = (port: number): string =>
    `${tls ? 'https' : 'http'}://${isWildcard(host) ? 'localhost' : inUrl(host)}:${port}/`
  let { port } = options
  let ports: Ports[]
  try {
    await http.listen({ host, port })
    port = (http.server.address() as AddressInfo).port
    if (clusterOptions) clusterOptions.url = withSlash(options.cluster!.nodeUrl ?? urlOf(port))
    ports = await mediaPorts(addresses, port, options, log)
    const listenerFailed = (err: unknown): void =>
      log.error({ err }, "a data channel's event could not be handled")
    const shared = { workerBin, addresses, queueBytes: limits.frameBacklogBytes, listenerFailed }
    media.push(...ports.map((pair) => new MediaSupervisor({ ...shared, ...pair }, mediaEvents)))
    await Promise.all([startInTurn(media), threads.start()])
    machine.slowness = capacity.slowness = await slownessOf(threads)
    capacity.socketBufferBytes = await grantedBufferBytes()
    if (capacity.socketBufferBytes < SOCKET_BUFFER_BYTES && !addresses.listen.every(isLoopback))
      log.warn(
        { bytes: capacity.socketBufferBytes },
        `the system caps the sound's socket buffer, so large meetings will lose packets. ${SOCKET_BUFFER_REMEDY}`,
      )
    if (nats) await joinCluster(nats, hub, hubTimer)
    if (options.metrics)
      metrics = await (await import('./adapters/metrics.ts')).serveMetrics(options.metrics, hub, tls)
  } catch (error) {
    const [wanted, address] = http.server.listening
      ? [`UDP port ${udpPortFor(port, addresses)}`, mediaHost]
      : [`TCP port ${port}`, host]
    await close()
    throw explainListening(error, wanted, address)
  }
  const { announced } = addresses
  const carries = (mediaWorkers: number): number =>
    maxPeopleOn({ ...machine, mediaWorkers }, DEFAULT_SETTINGS, 1)
  const mostPeople = carries(machine.mediaWorkers)
  log.info(
    {
      port,
      mediaPorts: ports,
      announced,
      mostPeople,
      tls: Boolean(tls),
      turn: Boolean(turn),
      node: nats?.node,
    },
    'listening',
  )
  return {
    url: urlOf(port),
    tcpPort: ports[0]!.tcpPort,
    mediaPorts: ports,
    announced,
    metricsUrl: metrics?.url,
    mostPeople,
    mostWithAnotherWorker: carries(machine.mediaWorkers + 1),
    stats: hub.stats,
    stopped: stopped.promise,
    drain,
    close: () => close(),
  }
}

/** One after another, so that a failure names the first port that is at fault. */
async function startInTurn(workers: readonly MediaSupervisor[]): Promise<void> {
  for (const worker of workers) await worker.start()
}

/** A node is ready once it has received its own beacon, which comes after those of the existing nodes. */
async function joinCluster(nats: NatsBus, hub: Hub, hubTimer: HubTimer): Promise<void> {
  const cluster = hub.cluster!
  await nats.serve(cluster, () => hubTimer.reschedule())
  hubTimer.reschedule()
  for (const end = performance.now() + JOIN_MS; cluster.liveNodes.cutOff && performance.now() < end;)
    await sleep(10)
}
