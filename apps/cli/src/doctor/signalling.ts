import { fetchCapacity, socketUrl } from '@sotto/client'
import {
  decodeMessage,
  type OfType,
  ServerMessage,
  SIGNALLING_PATH,
  SOCKET_BUFFER_BYTES,
  SOCKET_BUFFER_REMEDY,
} from '@sotto/protocol'
import { unreachable } from './certificate.ts'
import { failed, type Finding, ok, TIMEOUT_MS, warning } from './finding.ts'

export type Hello = OfType<ServerMessage, 'hello'>

export async function checkWorker(mixer: URL): Promise<Finding> {
  try {
    const response = await fetch(new URL('readyz', mixer), { signal: AbortSignal.timeout(TIMEOUT_MS) })
    const answer = await readFirstChunk(response)
    if (answer === 'ready') return ok('worker', 'The server and its mediasoup worker are running.')
    if (answer === 'draining')
      return failed('worker', 'The server is stopping.', 'Try again once it has restarted.')
    if (answer === 'no mediasoup worker')
      return failed(
        'worker',
        'The mediasoup worker is not running.',
        "See the server's log, and run `sotto doctor` on its machine, with no address.",
      )
    if (response.status >= 502 && response.status <= 504)
      return failed(
        'server',
        `A proxy answers, and Sotto behind it does not (${response.status}).`,
        "Start Sotto, and check the port in the proxy's settings.",
      )
    return failed(
      'server',
      `What answers at ${mixer.href} is not Sotto (${response.status}).`,
      'Check the address. Under a sub-path, the proxy must take that path off each request.',
    )
  } catch (error) {
    return unreachable(mixer, error)
  }
}

async function readFirstChunk({ body }: Response): Promise<string> {
  for await (const chunk of body ?? []) return new TextDecoder().decode(chunk).trim()
  return ''
}

/** A page sends an Origin header and a script does not. Trying both tells a refused origin from a bad proxy. */
export async function* checkSocket(app: URL, mixer: URL): AsyncGenerator<Finding, Hello | undefined> {
  const CHECK = 'websocket'
  const asPage = await fetchHello(mixer, app.origin)
  const hello = asPage ?? (await fetchHello(mixer))
  if (hello === 'version') {
    const remedy = "Use the server's own `sotto doctor`."
    yield failed(CHECK, 'The server speaks another version of the protocol.', remedy)
    return undefined
  }
  if (!hello) {
    const remedy = 'The proxy must pass on the headers Upgrade and Connection, over HTTP/1.1.'
    yield failed(CHECK, 'Pages load, but no WebSocket opens.', remedy)
  } else if (!asPage) {
    const remedy = `Start the server with --allow-origin ${app.origin}${app.origin === mixer.origin ? ', or have the proxy pass on the Host header' : ''}.`
    yield failed(CHECK, `The server refuses pages from ${app.origin}.`, remedy)
  } else yield ok(CHECK, `It opens for pages from ${app.origin}.`)
  return hello
}

function fetchHello(mixer: URL, origin?: string): Promise<Hello | 'version' | undefined> {
  // Node's WebSocket takes headers, which the DOM's types do not know.
  const init = { headers: origin ? { origin } : {} } as never
  const socket = new WebSocket(socketUrl(SIGNALLING_PATH, mixer.href), init)
  socket.binaryType = 'arraybuffer'
  return new Promise<Hello | 'version' | undefined>((resolve) => {
    setTimeout(() => resolve(undefined), TIMEOUT_MS).unref()
    socket.onclose = socket.onerror = () => resolve(undefined)
    socket.onmessage = ({ data }) => {
      const message = decodeMessage(ServerMessage, new Uint8Array(data as ArrayBuffer))
      if (typeof message === 'string') resolve(message === 'version' ? message : undefined)
      else resolve(message.type === 'hello' ? message : undefined)
    }
  }).finally(() => socket.close())
}

/** Yields nothing unless the server's system grants too small a buffer. */
export async function* checkSocketBuffer(app: URL): AsyncGenerator<Finding> {
  const { socketBufferBytes: bytes = Infinity } = (await fetchCapacity(app.href)) ?? {}
  if (bytes >= SOCKET_BUFFER_BYTES) return
  const says = `The server's system caps its socket buffer at ${Math.round(bytes / 1024)} KiB, so large meetings will lose packets.`
  yield warning('buffer', says, SOCKET_BUFFER_REMEDY)
}
