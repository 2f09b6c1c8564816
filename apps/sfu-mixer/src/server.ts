import { lookup } from 'node:dns/promises'
import type { AddressInfo } from 'node:net'
import { availableParallelism } from 'node:os'
import {
  DEFAULT_SERVER_LIMITS,
  LIMIT_NAMES,
  limitProblem,
  type Machine,
  type ServerLimits,
} from '@sotto/protocol'
import { type Logger, pino } from 'pino'
import { bridge } from './adapters/bridge.ts'
import { Clock } from './adapters/clock.ts'
import { gauge } from './adapters/gauge.ts'
import { createHttp } from './adapters/http.ts'
import { MediaPool } from './adapters/media-pool.ts'
import { Pool } from './adapters/mixing/pool.ts'
import { ThreadedEngine } from './adapters/mixing/threaded-engine.ts'
import { freeTcpPort, freeUdpPort, usualTcpPort } from './adapters/ports.ts'
import { Hub, type Stats } from './core/index.ts'

const STATS_LOG_MS = 60_000
/** A co-host holds a permit, and could try guesses against it. */
const MIN_TOKEN_LENGTH = 16
const USUAL_LOAD_PERCENT = 80

export interface ServerOptions {
  /** The TCP port of the app and the UDP port of the sound. 0 picks a free one. */
  port: number
  /** For sound when a client's UDP is blocked. By default it follows from `port`. */
  tcpPort?: number
  /** The address to listen on. By default only this machine can connect. */
  host?: string
  /** The address that clients send sound to, if it is not `host`. */
  announcedAddress?: string
  /** The built web app. Without it, only the mixer is served. */
  webRoot?: string
  workerBin?: string
  /** The most threads that mix. By default, one for each core. */
  mixingThreads?: number
  /** Each further mediasoup worker takes the next UDP port and the next TCP port. By default there is one. */
  mediaWorkers?: number
  /** How much of the processor meetings may take before newcomers are refused. */
  maxLoadPercent?: number
  limits?: Partial<ServerLimits>
  /** With one, a meeting can be opened only by a host who knows it. */
  token?: string
  /** Origins whose pages may connect, besides the server's own. */
  origins?: readonly string[]
  log?: Logger
  /** Sees every message and frame that the server receives, for audits. */
  tap?: (bytes: Uint8Array) => void
}

export interface Server {
  readonly url: string
  readonly tcpPort: number
  readonly stats: Stats
  /** Settles when the server has stopped. It rejects if that was not asked for. */
  readonly stopped: Promise<void>
  close(): Promise<void>
}

interface Ports {
  port: number
  tcpPort: number
}

/** A reason for not starting that the operator can mend. */
export class StartError extends Error {}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { host = 'localhost', announcedAddress, workerBin, tap, log = pino({ enabled: false }) } = options
  const { webRoot, token, origins = [] } = options
  const limits = { ...DEFAULT_SERVER_LIMITS, ...options.limits }
  checkSettings(limits, token, origins)
  const ip = await mediaAddress(host, announcedAddress)
  const machine = machineFor(options)
  const threads = new Pool(machine.mixingThreads, (error) => {
    log.error({ err: error }, 'a mixing thread failed, and its meetings are being opened again')
    hub.stats.threadRestarts++
  })
  const hub: Hub = new Hub({
    createEvaluator: (settings, failed) =>
      new ThreadedEngine(threads, settings, { failed, skipped: () => void hub.stats.ticksSkipped++ }),
    limits,
    machine,
    token,
    date: Date.now,
  })
  const clock = new Clock(hub)
  const stopped = Promise.withResolvers<void>()

  let media: MediaPool | undefined
  const capacity = { version: 1, ...machine, maxPeople: limits.people } as const
  const http = await createHttp(
    { webRoot, origins, messageBytes: limits.messageBytes, capacity },
    (socket, address) =>
      media ? bridge(socket, address, { hub, clock, media, limits, log, tap }) : socket.terminate(),
  )
  const statsTimer = setInterval(
    () => hub.meetingCount && log.info({ meetings: hub.meetingCount, stats: hub.stats }, 'totals'),
    STATS_LOG_MS,
  )
  const stopGauge = gauge(
    async () => (await media?.cpuMs()) ?? 0,
    (used) => hub.load?.measured(used),
  )

  async function close(failure?: Error): Promise<void> {
    hub.close()
    clock.stop()
    clearInterval(statsTimer)
    stopGauge()
    await Promise.all([media?.close(), http.close(), threads.close()])
    if (failure) stopped.reject(failure)
    else stopped.resolve()
  }

  let { port } = options
  let tcpPort: number
  try {
    await http.listen({ host, port })
    port = (http.server.address() as AddressInfo).port
    tcpPort = await chooseTcpPort(ip, options, port, log)
    const ports = [{ port, tcpPort }]
    while (ports.length < machine.mediaWorkers)
      ports.push(await portsAfter(ip, ports.at(-1)!, options.port === 0))
    media = new MediaPool(
      ports.map((pair) => ({
        ...pair,
        workerBin,
        ip,
        announcedAddress,
        queueBytes: limits.frameBacklogBytes,
      })),
      {
        restarting() {
          log.error('a mediasoup worker died, and is being started again')
          hub.stats.workerRestarts++
        },
        gaveUp: (cause) =>
          void close(new Error('The mediasoup worker died, and would not start again.', { cause })),
      },
    )
    await Promise.all([media.start(), threads.start()])
  } catch (error) {
    const protocol = http.server.listening ? 'UDP' : 'TCP'
    await close()
    throw explain(error, `${protocol} port ${port}`, host)
  }
  const shownHost = isWildcard(ip) ? 'localhost' : host.includes(':') ? `[${host}]` : host
  return {
    url: `http://${shownHost}:${port}/`,
    tcpPort,
    stats: hub.stats,
    stopped: stopped.promise,
    close: () => close(),
  }
}

function machineFor({
  mixingThreads,
  mediaWorkers = 1,
  maxLoadPercent = USUAL_LOAD_PERCENT,
}: ServerOptions): Machine {
  const cores = availableParallelism()
  return { cores, mixingThreads: mixingThreads ?? cores, mediaWorkers, share: maxLoadPercent / 100 }
}

async function portsAfter(ip: string, last: Ports, any: boolean): Promise<Ports> {
  const wanted = any ? { port: 0, tcpPort: 0 } : { port: last.port + 1, tcpPort: last.tcpPort + 1 }
  const [port, tcpPort] = [await freeUdpPort(ip, wanted.port), await freeTcpPort(ip, wanted.tcpPort)]
  if (port && tcpPort) return { port, tcpPort }
  const taken = port ? `TCP port ${wanted.tcpPort}` : `UDP port ${wanted.port}`
  throw new StartError(
    `${taken} is not free. Each of --media-workers takes the next UDP port and the next TCP port.`,
  )
}

async function chooseTcpPort(ip: string, options: ServerOptions, port: number, log: Logger): Promise<number> {
  const wanted = options.tcpPort ?? (options.port === 0 ? 0 : usualTcpPort(port))
  const tcpPort = (await freeTcpPort(ip, wanted)) ?? (options.tcpPort ? undefined : await freeTcpPort(ip, 0))
  if (!tcpPort) throw new StartError(`TCP port ${wanted} is not free. Choose another with --tcp-port.`)
  if (wanted && tcpPort !== wanted)
    log.warn({ wanted, tcpPort }, 'the usual port for sound over TCP was not free')
  return tcpPort
}

function checkSettings(limits: ServerLimits, token: string | undefined, origins: readonly string[]): void {
  const problem = LIMIT_NAMES.map((name) => limitProblem(name, limits[name])).find(Boolean)
  if (problem) throw new StartError(problem)
  if (token !== undefined && (token.length < MIN_TOKEN_LENGTH || token !== token.trim()))
    throw new StartError(`A token needs at least ${MIN_TOKEN_LENGTH} characters, and no space at either end.`)
  const stray = origins.find((origin) => URL.parse(origin)?.origin !== origin)
  if (stray !== undefined)
    throw new StartError(`"${stray}" is not an origin. Write it like https://meet.example.org, with no path.`)
}

const isWildcard = (ip: string): boolean => ip === '0.0.0.0' || ip === '::'

async function mediaAddress(host: string, announcedAddress: string | undefined): Promise<string> {
  const { address } = await lookup(host, { order: 'ipv4first' }).catch(() => {
    throw new StartError(`${host} is not an address of this machine.`)
  })
  if (isWildcard(address) && !announcedAddress) {
    throw new StartError(
      `Listening on ${host} needs --announce, with the address that clients reach this machine at.`,
    )
  }
  return address
}

function explain(error: unknown, port: string, host: string): unknown {
  if (error instanceof StartError) return error
  const text = String(error)
  if (/EADDRINUSE|already in use/i.test(text)) {
    return new StartError(`${port} is already in use. Stop what is using it, or choose another with --port.`)
  }
  if (/EADDRNOTAVAIL/.test(text)) return new StartError(`${host} is not an address of this machine.`)
  if (/listen EACCES/.test(text))
    return new StartError(`Only root may use ${port}. Choose one above 1023 with --port.`)
  if (/spawn .*(ENOENT|EACCES)/.test(text)) {
    return new StartError(
      'The mediasoup worker is missing or cannot run. Run `npm run setup`, or set MEDIASOUP_WORKER_BIN.',
    )
  }
  return error
}
