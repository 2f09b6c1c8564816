import { homedir, hostname } from 'node:os'
import { join } from 'node:path'
import { LIMIT_NAMES } from '@sotto/protocol'
import {
  isWildcard,
  ownAddresses,
  selfSigned,
  type Server,
  type ServerOptions,
  StartError,
  startServer,
} from '@sotto/sfu-mixer'
import { CommandError } from '../terminal.ts'
import { WEB_ROOT } from '../web-root.ts'
import type { ServeOptions } from './flags.ts'
import { reduceGarbageCollection } from './heap.ts'
import { createLog } from './log.ts'
import { printStartupMessage } from './startup-message.ts'

export async function serve(options: ServeOptions): Promise<void> {
  reduceGarbageCollection()
  const { settings, server } = await start(options).catch((error: unknown) => {
    throw error instanceof StartError ? new CommandError(error.message) : error
  })
  // The handlers stay installed, because a signal arrives twice under npm.
  for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => void server.close())
  process.on('SIGTERM', () => void server.drain(options.drainSeconds ?? 0).catch(() => {}))
  printStartupMessage(server, settings, options.selfSigned ?? false)
  await server.stopped.catch((error: Error) => {
    throw new CommandError(error.message)
  })
}

async function start(options: ServeOptions): Promise<{ settings: ServerOptions; server: Server }> {
  const { cert, key, turn, turnSecret, metricsPort, metricsHost } = options
  needs('--cert', cert, '--key', key)
  needs('--key', key, '--cert', cert)
  needs('--turn', turn, '--turn-secret', turnSecret)
  needs('--turn-secret', turnSecret, '--turn', turn)
  needs('--metrics-host', metricsHost, '--metrics-port', metricsPort)
  if (options.selfSigned && cert) throw new CommandError('Give either --self-signed, or --cert and --key.')
  const settings: ServerOptions = {
    ...options,
    announcedAddress: options.announce,
    trustedProxies: options.trustProxy,
    origins: options.allowOrigin,
    tls: cert && key ? { cert, key } : undefined,
    turn: turn && { urls: turn, secret: turnSecret! },
    cluster: clusterOf(options),
    metrics: metricsPort === undefined ? undefined : { port: metricsPort, host: metricsHost },
    limits: Object.fromEntries(LIMIT_NAMES.map((name) => [name, options[`max${capitalised(name)}`]])),
    webRoot: WEB_ROOT,
    log: createLog(options.logLevel),
    ...(options.selfSigned && (await lanOptions(options))),
  }
  return { settings, server: await startServer(settings) }
}

function clusterOf(options: ServeOptions): ServerOptions['cluster'] {
  const { cluster: urls, nodeUrl, clusterName: name, clusterReplicas: replicas } = options
  const { clusterCreds: creds, clusterCa: ca, clusterCert: cert, clusterKey: key } = options
  const { clusterUrl: sharedUrl, clusterDomain: domain } = options
  const anySetting = nodeUrl ?? sharedUrl ?? domain ?? name ?? replicas ?? creds ?? ca ?? cert ?? key
  needs('A setting for a cluster', anySetting, '--cluster', urls)
  needs('--cluster-cert', cert, '--cluster-key', key)
  needs('--cluster-key', key, '--cluster-cert', cert)
  return urls && { urls, nodeUrl, sharedUrl, domain, name, replicas, creds, ca, cert, key }
}

/** Unless told otherwise, it listens on every IPv4 address, and announces them all. */
async function lanOptions(options: ServeOptions): Promise<Partial<ServerOptions>> {
  const { host = '0.0.0.0', mediaHost = host } = options
  const stateDir =
    options.stateDir ?? join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'sotto')
  const own = ownAddresses().filter((address) => mediaHost === '::' || !address.includes(':'))
  const announced = options.announce ?? (isWildcard(mediaHost) ? own : [])
  if (isWildcard(mediaHost) && announced.length === 0)
    throw new CommandError(
      'This machine is on no network. Connect it to the LAN, or leave out --self-signed and use localhost.',
    )
  const names = ['localhost', '127.0.0.1', hostname(), ...announced, ...(isWildcard(host) ? [] : [host])]
  return { host, announcedAddress: announced, tls: await selfSigned(stateDir, [...new Set(names)]) }
}

function needs(flag: string, value: unknown, other: string, otherValue: unknown): void {
  if (value !== undefined && otherValue === undefined) throw new CommandError(`${flag} needs ${other} too.`)
}

function capitalised<Word extends string>(word: Word): Capitalize<Word> {
  return word.replace(/./, (first) => first.toUpperCase()) as Capitalize<Word>
}
