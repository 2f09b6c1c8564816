// Browsers can send sound over TCP, and reach TURN over TCP and TLS, but a bot's WebRTC works well only over
// UDP. So the bot sends to a loopback port, and a tunnel frames each packet as a browser would.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { connect, isIP, type Socket } from 'node:net'
import { connect as connectTls } from 'node:tls'
import { hostOf } from './certificate.ts'

export const LOOPBACK = '127.0.0.1'
const MIN_HEADER_BYTES = 4

export interface Tunnel extends Disposable {
  port: number
  failure?: string
}

interface Framing {
  wrap(packet: Buffer): Buffer
  /** Where the first packet lies in a stream. */
  find(stream: Buffer): { start: number; end: number }
}

/** RFC 4571: two bytes of length, and the packet. */
const ICE: Framing = {
  wrap: (packet) => Buffer.concat([Buffer.of(packet.length >> 8, packet.length & 0xff), packet]),
  find: (stream) => ({ start: 2, end: 2 + stream.readUInt16BE(0) }),
}

/** RFC 8656, section 12.5: a STUN message or channel data says its own length, and is padded to four bytes. */
const TURN: Framing = {
  wrap: (packet) => Buffer.concat([packet], padded(packet.length)),
  find: (stream) => ({ start: 0, end: (isStun(stream) ? 20 : 4) + padded(stream.readUInt16BE(2)) }),
}

const isStun = (packet: Buffer): boolean => packet[0]! < 0x40
const padded = (bytes: number): number => 4 * Math.ceil(bytes / 4)

export function tunnelToMixer(host: string, port: number): Promise<Tunnel> {
  return openTunnel(() => connect({ host, port }), ICE)
}

/** Takes a URL that `RelayUrl` accepts. Returns undefined for TURN over UDP, which needs no tunnel. */
export async function tunnelToTurn(url: string): Promise<Tunnel | undefined> {
  const secure = /^turns:/i.test(url)
  if (!secure && !/=tcp$/i.test(url)) return undefined
  const address = new URL(url.replace(':', '://'))
  const host = hostOf(address)
  const port = Number(address.port || (secure ? 5349 : 3478))
  const target = { host, port, servername: isIP(host) ? undefined : host }
  return openTunnel(() => (secure ? connectTls(target) : connect(target)), TURN)
}

async function openTunnel(openStream: () => Socket, framing: Framing): Promise<Tunnel> {
  const streams = new Map<number, Socket>()
  const stunSent = new Set<string>()
  const local = createSocket('udp4')

  function streamFor(sender: number): Socket {
    const stream = openStream().setNoDelay()
    let unread: Buffer = Buffer.alloc(0)
    stream.on('data', (chunk: Buffer) => {
      unread = Buffer.concat([unread, chunk])
      while (unread.length >= MIN_HEADER_BYTES) {
        const { start, end } = framing.find(unread)
        if (unread.length < end) return
        local.send(unread.subarray(start, end), sender, LOOPBACK, () => {})
        unread = unread.subarray(end)
      }
    })
    streams.set(sender, stream)
    return stream.on('error', (error: NodeJS.ErrnoException) => (tunnel.failure = error.code))
  }

  local.on('message', (packet, { port }) => {
    // Retransmissions are dropped: TCP loses nothing, and over it TURN would handle a repeated request twice.
    const transaction = framing === TURN && isStun(packet) ? packet.toString('hex', 0, 20) : undefined
    if (transaction && stunSent.has(transaction)) return
    if (transaction) stunSent.add(transaction)
    const stream = streams.get(port) ?? streamFor(port)
    stream.write(framing.wrap(packet))
  })
  await once(local.bind(0, LOOPBACK), 'listening')
  const tunnel: Tunnel = {
    port: local.address().port,
    [Symbol.dispose]() {
      for (const stream of streams.values()) stream.destroy()
      local.close()
    },
  }
  return tunnel
}
