import { readFileSync } from 'node:fs'
import { credsAuthenticator, type NodeConnectionOptions } from '@nats-io/transport-node'
import type { ServerOptions } from '../../options.ts'
import { StartError } from '../../start-error.ts'

export type ClusterSettings = NonNullable<ServerOptions['cluster']>

/** Once connected, the client retries for ever, and it notices a dead connection within seconds. */
const RECONNECTION = {
  maxReconnectAttempts: -1,
  reconnectTimeWait: 250,
  reconnectJitterTLS: 100,
  ignoreAuthErrorAbort: true,
  pingInterval: 1000,
  maxPingOut: 3,
  timeout: 5000,
}

export function connectionFor(settings: ClusterSettings): NodeConnectionOptions {
  const { urls: texts, creds, ca, cert, key, name = 'sotto' } = settings
  const urls = texts.map((text) => URL.parse(text))
  // The error does not quote the URL, which may hold a password.
  if (urls.length === 0 || urls.some((url) => !url?.hostname || !['nats:', 'tls:'].includes(url.protocol)))
    throw new StartError(
      'An address of NATS is written like nats://10.0.0.5:4222, or with tls:// to insist on TLS.',
    )
  if (!/^[\w-]{1,32}$/.test(name))
    throw new StartError("A cluster's name has 1 to 32 letters, digits, dashes or underscores.")
  const [user, pass] = [urls[0]!.username, urls[0]!.password].map((part) =>
    new URLSearchParams(`x=${part.replaceAll('+', '%2B')}`).get('x')!,
  )
  const pemFiles = Object.entries({ ca, cert, key }).filter(([, path]) => path)
  const secure = ca ?? cert ?? urls.some((url) => url!.protocol === 'tls:')
  return {
    ...RECONNECTION,
    name: 'sotto',
    servers: urls.map((url) => url!.host),
    ...(pass ? { user, pass } : user && { token: user }),
    ...(creds && { authenticator: credsAuthenticator(read(creds)) }),
    ...(secure && { tls: Object.fromEntries(pemFiles.map(([part, path]) => [part, String(read(path!))])) }),
  }
}

function read(path: string): Buffer {
  try {
    return readFileSync(path)
  } catch {
    throw new StartError(`${path} cannot be read. Check the path, and that the server's user may read it.`)
  }
}

export function explainNats(error: unknown): StartError {
  if (error instanceof StartError) return error
  const cause = (error as Error).message
  const remedies: [RegExp, string][] = [
    [
      /authoriz|authentic|credentials/i,
      'NATS does not accept the credentials. Check the user and password in --cluster, or --cluster-creds.',
    ],
    [
      /permission/i,
      "NATS does not let this user do enough. It needs the cluster's subjects, $JS.API.>, $JS.FC.>, $KV.> and _INBOX.>.",
    ],
    [
      /jetstream|no responders|503/i,
      'NATS has no JetStream, which its key-value store needs. Start it with -js.',
    ],
    [
      /certificate|self.signed|altnames/i,
      "NATS's certificate is not trusted. Name its authority's file in --cluster-ca.",
    ],
    [
      /tls/i,
      'TLS to NATS failed. Check that it serves TLS, and whether it wants --cluster-cert and --cluster-key.',
    ],
    [/replicas/i, 'NATS has too few servers for --cluster-replicas.'],
  ]
  const remedy =
    remedies.find(([sign]) => sign.test(cause))?.[1] ??
    'NATS cannot be reached. Check that it is running, and --cluster.'
  return new StartError(`${remedy} (${cause})`)
}
