// Ways to send packets to a mixer or a TURN server. Over TCP and TLS, each packet is framed as a browser would.
import { createSocket } from 'node:dgram'
import { connect, isIP, isIPv6, type Socket } from 'node:net'
import { connect as connectTls } from 'node:tls'
import { hostOf } from './certificate.ts'
import { isStun, padded, STUN_HEADER_BYTES } from './stun.ts'

const MIN_HEADER_BYTES = 4

export interface PacketLink {
  send(packet: Buffer): void
  close(): void
}

export interface LinkEvents {
  received: (packet: Buffer) => void
  failed: (cause: string) => void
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
  find: (stream) => ({
    start: 0,
    end: (isStun(stream) ? STUN_HEADER_BYTES : MIN_HEADER_BYTES) + padded(stream.readUInt16BE(2)),
  }),
}

export function tcpLinkToMixer(host: string, port: number, events: LinkEvents): PacketLink {
  return streamLink(connect({ host, port }), ICE, events)
}

/** Takes a URL that `RelayUrl` accepts. */
export function linkToTurn(url: string, events: LinkEvents): PacketLink & { reliable?: true } {
  const secure = /^turns:/i.test(url)
  const address = new URL(url.replace(':', '://'))
  const [host, port] = [hostOf(address), Number(address.port || (secure ? 5349 : 3478))]
  if (!secure && !/=tcp$/i.test(url)) return udpLink(host, port, events)
  const target = { host, port, servername: isIP(host) ? undefined : host }
  return { ...streamLink(secure ? connectTls(target) : connect(target), TURN, events), reliable: true }
}

function udpLink(host: string, port: number, { received, failed }: LinkEvents): PacketLink {
  const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4', received)
  const report = (error: NodeJS.ErrnoException | null): unknown =>
    error && failed(error.code ?? error.message)
  socket.on('error', report)
  return { send: (packet) => socket.send(packet, port, host, report), close: () => socket.close() }
}

function streamLink(stream: Socket, framing: Framing, { received, failed }: LinkEvents): PacketLink {
  let unread: Buffer = Buffer.alloc(0)
  stream.setNoDelay()
  stream.on('error', (error: NodeJS.ErrnoException) => failed(error.code ?? error.message))
  stream.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk])
    while (unread.length >= MIN_HEADER_BYTES) {
      const { start, end } = framing.find(unread)
      if (unread.length < end) return
      received(unread.subarray(start, end))
      unread = unread.subarray(end)
    }
  })
  return { send: (packet) => stream.write(framing.wrap(packet)), close: () => stream.destroy() }
}
