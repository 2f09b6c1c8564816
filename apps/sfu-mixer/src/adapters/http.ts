import fastifyStatic from '@fastify/static'
import fastifyWebsocket from '@fastify/websocket'
import {
  CAPACITY_PATH,
  MEDIA_SOCKET_PATH,
  pagePolicy,
  type ServerCapacity,
  type ServerLimits,
  SIGNALLING_PATH,
} from '@sotto/protocol'
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify'
import type { Logger } from 'pino'
import type { WebSocket } from 'ws'
import type { ServerOptions } from '../options.ts'
import type { MediaSocketTokens } from './media/media-socket.ts'
import type { TlsTerminator } from './tls/tls-terminator.ts'

/** A page may also connect to the other nodes of a cluster, so that it can fail over. */
const policyFor = (nodeOrigins: Iterable<string>): string =>
  `${pagePolicy([...nodeOrigins].map((origin) => origin.replace('http', 'ws')))}; frame-ancestors 'none'`

const HEADERS = {
  'cross-origin-opener-policy': 'same-origin',
  'permissions-policy': 'microphone=(self), camera=(), geolocation=()',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
}

const NO_SUCH_PAGE = 'There is no such page. If this was an invite link, check that it is whole.'
const UNTRUSTED_PROXY =
  'a client came through a proxy, so all count as one address until --trust-proxy names it'

/** How long a client may take to send a request's headers. */
const REQUEST_MS = 15_000

interface HttpOptions extends Pick<ServerOptions, 'webRoot' | 'origins' | 'trustedProxies'> {
  nodeOrigins: () => Iterable<string>
  /** A page's policy is fixed as it loads, so these patterns cover nodes that start after that. */
  laterNodes: readonly string[]
  mediaSocketTokens: MediaSocketTokens
  limits: ServerLimits
  capacity: ServerCapacity
  tls: TlsTerminator | undefined
  /** Returns why the server should get no new clients, or undefined if it is ready. */
  unready: () => string | undefined
  log: Logger
}

/** Serves the app and the WebSocket. No URL is logged: a mangled link can put its secret in the path. */
export async function createHttp(
  options: HttpOptions,
  onSocket: (socket: WebSocket, address: string) => void,
): Promise<FastifyInstance> {
  const { webRoot, origins = [], trustedProxies = [], nodeOrigins, limits, capacity, tls, unready } = options
  const http = Fastify({
    logger: false,
    trustProxy: trustedProxies.length > 0 && [...trustedProxies],
    serverFactory:
      tls && ((handler) => Object.assign(tls.createServer(handler), { requestTimeout: REQUEST_MS })),
    forceCloseConnections: true,
    requestTimeout: REQUEST_MS,
    // Fastify's own answer to a bad URL would repeat the URL.
    frameworkErrors: (_, __, reply) =>
      void (reply as FastifyReply).code(400).type('text/plain').send(NO_SUCH_PAGE),
  })
  http.addHook(
    'onRequest',
    async (_, reply) =>
      void reply.headers({
        ...HEADERS,
        'content-security-policy': policyFor([...nodeOrigins(), ...options.laterNodes]),
      }),
  )

  let warnsOfProxy = trustedProxies.length === 0

  await http.register(fastifyWebsocket, {
    // A message that is only somewhat too long is read, so that the refusal can name the limit. Messages are
    // delivered one per turn of the event loop, so that a burst cannot delay a tick.
    options: { maxPayload: 2 * limits.messageBytes, allowSynchronousEvents: false },
    errorHandler: (_, socket) => socket.terminate(),
  })
  http.get(
    `/${SIGNALLING_PATH}`,
    {
      websocket: true,
      onRequest(request, reply, proceed) {
        if (isAllowedOrigin(request, [...origins, ...nodeOrigins()])) return proceed()
        reply
          .code(403)
          .type('text/plain')
          .send('This server takes no pages from that origin. See --allow-origin.')
      },
    },
    (socket, { ip, headers, socket: { remoteAddress } }) => {
      if (warnsOfProxy && headers['x-forwarded-for'] && ip === remoteAddress) {
        options.log.warn(UNTRUSTED_PROXY)
        warnsOfProxy = false
      }
      onSocket(socket, ip)
    },
  )

  const acceptorFor = ({ headers }: FastifyRequest): ((socket: WebSocket) => void) | undefined =>
    options.mediaSocketTokens.get(headers['sec-websocket-protocol'] ?? '')
  http.get(
    `/${MEDIA_SOCKET_PATH}`,
    {
      websocket: true,
      onRequest: (request, reply, proceed) =>
        acceptorFor(request) ? proceed() : void reply.code(403).send(),
    },
    // The token may have been used since that check.
    (socket, request) => (acceptorFor(request) ?? (() => socket.terminate()))(socket),
  )

  http.get(`/${CAPACITY_PATH}`, ({ headers: { origin } }, reply) => {
    reply.header('vary', 'origin')
    if (origin && origins.includes(origin)) reply.header('access-control-allow-origin', origin)
    return capacity
  })

  http.get('/healthz', () => 'alive\n')
  http.get('/readyz', (_, reply) => reply.code(unready() ? 503 : 200).send(`${unready() ?? 'ready'}\n`))

  // ETags use size and date, and npm gives all packed files one date, so they would still match after an upgrade.
  if (webRoot)
    await http.register(fastifyStatic, {
      root: webRoot,
      preCompressed: true,
      etag: false,
      lastModified: false,
    })
  // An asset's name contains its hash, so it can be cached for good. Three workers load the same `.wasm`.
  http.addHook('onSend', async ({ url }, reply) => {
    if (url.startsWith('/assets/') && reply.statusCode === 200)
      reply.header('cache-control', 'max-age=31536000, immutable')
  })
  http.setNotFoundHandler((request, reply) => {
    const rest = webRoot ? /^\/join(\/?[^/?]*(\?.*)?)$/.exec(request.url)?.[1] : undefined
    if (rest === undefined) return reply.code(404).type('text/plain').send(NO_SUCH_PAGE)
    // The app loads its files by relative URLs, so it must be served at /join. A redirect keeps the fragment.
    return rest.startsWith('/') ? reply.redirect(`../join${rest.slice(1)}`) : reply.sendFile('index.html')
  })
  return http
}

/** Another site must not reach this server through its visitors' browsers. Only browsers send an origin. */
function isAllowedOrigin({ headers: { origin, host } }: FastifyRequest, origins: readonly string[]): boolean {
  return (
    origin === undefined ||
    origins.includes(origin) ||
    (URL.parse(origin)?.host ?? '') === host?.toLowerCase()
  )
}
