import fastifyStatic from '@fastify/static'
import fastifyWebsocket from '@fastify/websocket'
import { CAPACITY_PATH, type ServerCapacity, SIGNALLING_PATH } from '@sotto/protocol'
import Fastify, {
  type FastifyServerFactory,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
} from 'fastify'
import type { Logger } from 'pino'
import type { WebSocket } from 'ws'
import type { TlsTerminator } from './tls/tls-terminator.ts'

/** A page may connect to the other nodes of a cluster, so that it can outlive its own. */
const policyFor = (nodeOrigins: Iterable<string>): string =>
  [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "worker-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    ["connect-src 'self'", ...[...nodeOrigins].map((origin) => origin.replace('http', 'ws'))].join(' '),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ')

const HEADERS = {
  'cross-origin-opener-policy': 'same-origin',
  'permissions-policy': 'microphone=(self), camera=(), geolocation=()',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
}

const NO_SUCH_PAGE = 'There is no such page. If this was an invite link, check that it is whole.'

/** How long a client may take over a request's headers. */
const REQUEST_MS = 15_000

export interface HttpOptions {
  webRoot: string | undefined
  /** Besides the server's own. */
  origins: readonly string[]
  nodeOrigins: () => Iterable<string>
  messageBytes: number
  capacity: ServerCapacity
  tls: TlsTerminator | undefined
  trustedProxies: readonly string[]
  /** Why the server should be given no new clients, if it should not. */
  unready: () => string | undefined
  log: Logger
}

/** The app's files and the WebSocket. No request is logged: a mangled link can carry its secret in the path. */
export async function createHttp(
  { webRoot, origins, nodeOrigins, messageBytes, capacity, tls, trustedProxies, unready, log }: HttpOptions,
  onSocket: (socket: WebSocket, address: string) => void,
): Promise<FastifyInstance> {
  const http = Fastify({
    logger: false,
    trustProxy: trustedProxies.length > 0 && [...trustedProxies],
    serverFactory: tls && secureFactory(tls),
    forceCloseConnections: true,
    requestTimeout: REQUEST_MS,
    // Fastify's own answer to a bad address would repeat it.
    frameworkErrors: (_, __, reply) =>
      void (reply as FastifyReply).code(400).type('text/plain').send(NO_SUCH_PAGE),
  })
  http.addHook(
    'onRequest',
    async (_, reply) =>
      void reply.headers({ ...HEADERS, 'content-security-policy': policyFor(nodeOrigins()) }),
  )

  let advised = false
  function adviseOnce(): void {
    if (!advised)
      log.warn('a client came through a proxy, so all count as one address until --trust-proxy names it')
    advised = true
  }

  await http.register(fastifyWebsocket, {
    // A message that is only somewhat too long is read, so that the refusal can name the limit. One message at a
    // time is handed over, so that a burst of them cannot hold up a tick.
    options: { maxPayload: 2 * messageBytes, allowSynchronousEvents: false },
    errorHandler: (_, socket) => socket.terminate(),
  })
  http.get(
    `/${SIGNALLING_PATH}`,
    {
      websocket: true,
      onRequest(request, reply, proceed) {
        if (isWelcome(request, [...origins, ...nodeOrigins()])) return proceed()
        reply
          .code(403)
          .type('text/plain')
          .send('This server takes no pages from that origin. See --allow-origin.')
      },
    },
    (socket, { ip, headers, socket: { remoteAddress } }) => {
      if (headers['x-forwarded-for'] && ip === remoteAddress && trustedProxies.length === 0) adviseOnce()
      onSocket(socket, ip)
    },
  )

  http.get(`/${CAPACITY_PATH}`, ({ headers: { origin } }, reply) => {
    reply.header('vary', 'origin')
    if (origin && origins.includes(origin)) reply.header('access-control-allow-origin', origin)
    return capacity
  })

  http.get('/healthz', () => 'alive\n')
  http.get('/readyz', (_, reply) => reply.code(unready() ? 503 : 200).send(`${unready() ?? 'ready'}\n`))

  // Validators come from a file's size and date, and npm gives every packed file one date. After an upgrade they would match.
  if (webRoot)
    await http.register(fastifyStatic, {
      root: webRoot,
      preCompressed: true,
      etag: false,
      lastModified: false,
    })
  // An asset's name holds its hash. Three workers load the same `.wasm`.
  http.addHook('onSend', async ({ url }, reply) => {
    if (url.startsWith('/assets/') && reply.statusCode === 200)
      reply.header('cache-control', 'max-age=31536000, immutable')
  })
  http.setNotFoundHandler((request, reply) => {
    const rest = webRoot ? /^\/join(\/?[^/?]*(\?.*)?)$/.exec(request.url)?.[1] : undefined
    if (rest === undefined) return reply.code(404).type('text/plain').send(NO_SUCH_PAGE)
    // The app finds its files beside its own address. A redirect keeps the fragment.
    return rest.startsWith('/') ? reply.redirect(`../join${rest.slice(1)}`) : reply.sendFile('index.html')
  })
  return http
}

/** Another site's page must not use its visitors' browsers to reach this server. Only browsers name an origin. */
function isWelcome({ headers: { origin, host } }: FastifyRequest, origins: readonly string[]): boolean {
  return (
    origin === undefined ||
    origins.includes(origin) ||
    (URL.parse(origin)?.host ?? '') === host?.toLowerCase()
  )
}

function secureFactory(tls: TlsTerminator): FastifyServerFactory {
  return (handler) => Object.assign(tls.createServer(handler), { requestTimeout: REQUEST_MS })
}
