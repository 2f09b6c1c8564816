import { encodeMessage, type ServerLimits } from '@sotto/protocol'
import ipaddr from 'ipaddr.js'
import type { Logger } from 'pino'
import type { WebSocket } from 'ws'
import type { Hub } from '../core/index.ts'
import type { HubTimer } from './hub-timer.ts'
import { ClientLanes } from './media/client-lanes.ts'
import { MediaSocket, type MediaSocketTokens } from './media/media-socket.ts'
import type { MediaSupervisor } from './media/media-supervisor.ts'

/** A socket that has not answered one ping by the time of the next is dead. */
const PING_MS = 15_000
/** Time for a client to read why it was disconnected. */
const LINGER_MS = 1000
const NO_MESSAGE = new Uint8Array()

export interface WebSocketContext {
  hub: Hub
  hubTimer: HubTimer
  media: readonly MediaSupervisor[]
  mediaSocketTokens: MediaSocketTokens
  /** This node's own address, in a cluster. */
  nodeUrl: string | undefined
  limits: ServerLimits
  log: Logger
  /** Sees every message and frame that arrives. */
  tap: ((bytes: Uint8Array) => void) | undefined
}

export function serveWebSocket(socket: WebSocket, address: string, context: WebSocketContext): void {
  const { hub, hubTimer, media, mediaSocketTokens, nodeUrl, limits, log, tap } = context
  let closed = false
  let alive = true
  let timer: NodeJS.Timeout | undefined

  const pings = setInterval(() => {
    if (alive) socket.ping()
    else socket.terminate()
    alive = false
  }, PING_MS)

  function receiveFrame(bytes: Uint8Array): void {
    tap?.(bytes)
    connection.receiveFrame(bytes, performance.now())
  }
  const mediaSocket = new MediaSocket(mediaSocketTokens, limits.backlogBytes, receiveFrame)
  const lanes = new ClientLanes(media, {
    received: receiveFrame,
    send: (message) => socket.send(encodeMessage(message)),
    lost: () => connection.loseMedia(),
  })

  const connection = hub.connect(
    {
      address,
      network: networkOf(address),
      send(message) {
        if (socket.readyState !== socket.OPEN) return
        if (socket.bufferedAmount <= limits.backlogBytes) return socket.send(message)
        // The client is not reading, so it cannot be told why it is disconnected.
        hub.stats.exceedLimit('backlogBytes')
        socket.terminate()
      },
      openMedia(lane, fingerprint, frameBytes) {
        lanes.open(lane, fingerprint, frameBytes).catch((error: unknown) => {
          if (!closed) log.warn({ err: error }, 'a data channel could not be set up')
        })
      },
      useOneLane: () => lanes.useOne(),
      offerMediaSocket: () =>
        socket.send(encodeMessage({ type: 'media-socket', token: mediaSocket.issueToken(), url: nodeUrl })),
      sendFrame(frame) {
        lanes.send(frame)
        mediaSocket.send(frame)
      },
      pause(ms) {
        socket.pause()
        clearTimeout(timer)
        timer = setTimeout(() => socket.resume(), ms)
      },
      close() {
        closed = true
        clearInterval(pings)
        clearTimeout(timer)
        lanes.close()
        mediaSocket.close()
        socket.close()
        if (socket.readyState !== socket.CLOSED)
          timer = setTimeout(() => socket.terminate(), LINGER_MS).unref()
      },
    },
    performance.now(),
  )
  hubTimer.reschedule()

  function receive(bytes: Uint8Array): void {
    if (closed) return socket.pause()
    const meetings = hub.meetingCount
    connection.receive(bytes, performance.now())
    if (hub.cluster || hub.meetingCount > meetings) hubTimer.reschedule()
  }

  socket.on('message', (bytes: Buffer) => {
    tap?.(bytes)
    receive(bytes)
  })
  // Pings and unsolicited pongs count against the message rate, like any bad message.
  socket.on('ping', () => receive(NO_MESSAGE))
  socket.on('pong', () => (alive ? receive(NO_MESSAGE) : (alive = true)))
  socket.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH') hub.stats.exceedLimit('messageBytes')
    else hub.stats.dropMessage('malformed')
  })
  socket.on('close', () => {
    connection.close()
    clearTimeout(timer)
  })
}

/** The key for per-address limits. One customer has a whole /64 of IPv6 addresses, so those count as one. */
export function networkOf(address: string): string {
  if (!ipaddr.isValid(address)) return address
  const ip = ipaddr.process(address)
  return ip instanceof ipaddr.IPv6 ? ip.parts.slice(0, 4).join() : ip.toString()
}
