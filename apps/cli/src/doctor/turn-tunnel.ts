// Browsers reach TURN over TCP and TLS too, and a bot's WebRTC only over UDP. This carries the one over the other.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { connect, isIP, type Socket } from 'node:net'
import { connect as connectTls } from 'node:tls'

const STUN_HEADER_BYTES = 20
const CHANNEL_HEADER_BYTES = 4

export interface Tunnel extends Disposable {
  url: string
  /** Why a connection to the TURN server failed, if one has. */
  failure?: string
}

/** Takes an address that `RelayUrl` accepts. One for UDP is given back as it is. */
export async function tunnelTo(turnUrl: string): Promise<Tunnel> {
  const secure = /^turns:/i.test(turnUrl)
  if (!secure && !/tcp$/i.test(turnUrl)) return { url: turnUrl, [Symbol.dispose]() {} }
  const { hostname, port } = new URL(turnUrl.replace(':', '://'))
  const host = hostname.replace(/^\[|\]$/g, '')
  const target = { host, port: Number(port || (secure ? 5349 : 3478)) }
  const streams = new Map<number, Socket>()
  const local = createSocket('udp4')

  function open(from: number): Socket {
    const stream: Socket = secure
      ? connectTls({ ...target, servername: isIP(host) ? undefined : host })
      : connect(target)
    let unread: Buffer = Buffer.alloc(0)
    stream.on('data', (chunk: Buffer) => {
      unread = Buffer.concat([unread, chunk])
      for (let size; unread.length >= CHANNEL_HEADER_BYTES && unread.length >= (size = sizeOf(unread));) {
        local.send(unread.subarray(0, size), from, '127.0.0.1', () => {})
        unread = unread.subarray(size)
      }
    })
    streams.set(from, stream)
    return stream.setNoDelay().on('error', (error: NodeJS.ErrnoException) => (tunnel.failure = error.code))
  }

  local.on('message', (message, from) => {
    if (message.length >= CHANNEL_HEADER_BYTES)
      (streams.get(from.port) ?? open(from.port)).write(Buffer.concat([message], sizeOf(message)))
  })
  await once(local.bind(0, '127.0.0.1'), 'listening')
  const tunnel: Tunnel = {
    url: `turn:127.0.0.1:${local.address().port}`,
    [Symbol.dispose]() {
      for (const stream of streams.values()) stream.destroy()
      local.close()
    },
  }
  return tunnel
}

/** In a stream, a message says its own length, and is padded to four bytes (RFC 8656, section 12.5). */
function sizeOf(message: Buffer): number {
  const header = message[0]! < 0x40 ? STUN_HEADER_BYTES : CHANNEL_HEADER_BYTES
  return header + 4 * Math.ceil(message.readUInt16BE(2) / 4)
}
