import { isIP } from 'node:net'
import { availableParallelism } from 'node:os'
import {
  LIMIT_NAMES,
  limitProblem,
  type MachineResources,
  MAX_RELAY_URLS,
  NodeUrl,
  RelayUrl,
  type ServerLimits,
} from '@sotto/protocol'
import ipaddr from 'ipaddr.js'
import type { Logger } from 'pino'
import { StartError } from './start-error.ts'

/** The token and TURN's secret can be guessed offline, from a co-host's permit or a client's password. */
const MIN_SECRET_LENGTH = 16
export const USUAL_LOAD_PERCENT = 80

export interface ServerOptions {
  /** The TCP port of the app and the UDP port of the sound. 0 picks a free one. */
  port: number
  /** For sound when a client's UDP is blocked. By default it follows from `port`. */
  tcpPort?: number
  /** The address to listen on. By default only this machine can connect. */
  host?: string
  /** The address to listen on for sound, if it is not `host`. Sound never goes through a proxy. */
  mediaHost?: string
  /** Where clients send sound to, if not to the address that is listened on. */
  announcedAddress?: string | readonly string[]
  /** PEM files, which are read again when they change. */
  tls?: { cert: string; key: string }
  /** Addresses or ranges of proxies whose X-Forwarded-For is believed. */
  trustedProxies?: readonly string[]
  /** TURN servers, and the secret that they share with this one. */
  turn?: { urls: readonly string[]; secret: string }
  /** Where Prometheus can read `/metrics`. By default nowhere, and without a host only this machine can. */
  metrics?: { port: number; host?: string }
  /** Makes this one node of several. */
  cluster?: {
    /** The NATS servers. The first URL may hold a user and a password, or a token. */
    urls: readonly string[]
    /** The URL at which clients reach this particular node. By default, the address that it listens on. */
    nodeUrl?: string
    /** The URL that leads to whichever node is up, and that invite links name. */
    sharedUrl?: string
    /** The domain under which every node has its name. By default, the host of `sharedUrl`. */
    domain?: string
    /** Keeps clusters on one NATS apart. */
    name?: string
    /** How many NATS servers hold the key-value store. */
    replicas?: number
    /** Files: NATS credentials, the authority of its certificate, and this node's certificate and key. */
    creds?: string
    ca?: string
    cert?: string
    key?: string
  }
  /** The built web app. Without it, only the mixer is served. */
  webRoot?: string
  workerBin?: string
  /** The most threads that mix. By default, one for each CPU core. */
  mixingThreads?: number
  /** Each further mediasoup worker takes the next UDP port and the next TCP port. By default there is one. */
  mediaWorkers?: number
  /** How much of the processor meetings may take before newcomers are refused. */
  maxLoadPercent?: number
  limits?: Partial<ServerLimits>
  /** If set, only a host who knows this token can open a meeting. */
  token?: string
  /** Origins whose pages may connect, besides the server's own. */
  origins?: readonly string[]
  log?: Logger
  /** Sees every message and frame that the server receives, for audits. */
  tap?: (bytes: Uint8Array) => void
}

export function checkOptions(options: ServerOptions, limits: ServerLimits): void {
  const { token, origins = [], trustedProxies = [], turn } = options
  const problem = LIMIT_NAMES.map((name) => limitProblem(name, limits[name])).find(Boolean)
  if (problem) throw new StartError(problem)
  if (token !== undefined) checkSecret(token, 'A token')
  const stray = origins.find((origin) => URL.parse(origin)?.origin !== origin)
  if (stray !== undefined)
    throw new StartError(`"${stray}" is not an origin. Write it like https://meet.example.org, with no path.`)
  const proxy = trustedProxies.find((range) => !isIP(range) && !ipaddr.isValidCIDR(range))
  if (proxy !== undefined)
    throw new StartError(`"${proxy}" is not an address of a proxy. Write it like 127.0.0.1 or 10.0.0.0/8.`)
  const nodeUrl = options.cluster?.nodeUrl
  if (nodeUrl !== undefined && !NodeUrl.safeParse(withSlash(nodeUrl)).success)
    throw new StartError(
      `"${nodeUrl}" is not the address of a node. Write it like https://two.meet.example.org/.`,
    )
  const { sharedUrl, domain } = options.cluster ?? {}
  if (sharedUrl !== undefined && !NodeUrl.safeParse(withSlash(sharedUrl)).success)
    throw new StartError(
      `"${sharedUrl}" is not the address of a cluster. Write it like https://meet.example.org/.`,
    )
  if (domain !== undefined && !/^[a-z\d-]+(\.[a-z\d-]+)+$/.test(domain))
    throw new StartError(`"${domain}" is not a domain. Write it like nodes.example.org.`)
  if (options.cluster && nodeUrl === undefined && ['0.0.0.0', '::'].includes(options.host ?? ''))
    throw new StartError(
      'In a cluster, a node that listens on every address needs --node-url, at which clients reach it.',
    )
  if (!turn) return
  checkSecret(turn.secret, 'The secret for TURN')
  const url = turn.urls.find((one) => !RelayUrl.safeParse(one).success)
  if (url !== undefined)
    throw new StartError(
      `"${url}" is not the address of a TURN server. Write it like turn:turn.example.org:3478 or turns:turn.example.org:443?transport=tcp.`,
    )
  if (turn.urls.length < 1 || turn.urls.length > MAX_RELAY_URLS)
    throw new StartError(`Give from 1 to ${MAX_RELAY_URLS} addresses of TURN servers.`)
}

export const withSlash = (url: string): string => url.replace(/\/?$/, '/')

/** The pages that may connect, and what a page may connect to besides the nodes that are running as it loads. */
export function originsFor({ origins = [], cluster }: ServerOptions): {
  origins: string[]
  laterNodes: string[]
} {
  const shared = URL.parse(cluster?.sharedUrl ?? '')
  const domain = cluster?.domain ?? shared?.hostname
  const { protocol } = shared ?? URL.parse(cluster?.nodeUrl ?? '') ?? { protocol: 'http:' }
  return {
    origins: shared ? [...origins, shared.origin] : [...origins],
    laterNodes: domain && !ipaddr.isValid(domain.replace(/[[\]]/g, '')) ? [`${protocol}//*.${domain}:*`] : [],
  }
}

function checkSecret(secret: string, what: string): void {
  if (secret.length < MIN_SECRET_LENGTH || secret !== secret.trim())
    throw new StartError(
      `${what} needs at least ${MIN_SECRET_LENGTH} characters, and no space at either end. Make one with: openssl rand -hex 16`,
    )
}

export function machineFor(options: ServerOptions): MachineResources {
  const { mixingThreads, mediaWorkers = 1, maxLoadPercent = USUAL_LOAD_PERCENT } = options
  const cores = availableParallelism()
  return { cores, mixingThreads: mixingThreads ?? cores, mediaWorkers, share: maxLoadPercent / 100 }
}
