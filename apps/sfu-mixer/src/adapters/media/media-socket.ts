import { randomBytes } from 'node:crypto'
import { FecEncoder, LIMITS, SocketLane } from '@sotto/protocol'
import type { WebSocket } from 'ws'

/** The tokens that have been given out and not yet used. A client has at most one. */
export type MediaSocketTokens = Map<string, (socket: WebSocket) => void>

/** One client's second WebSocket, which carries its frames while WebRTC does not. */
export class MediaSocket {
  readonly #tokens: MediaSocketTokens
  readonly #maxBacklogBytes: number
  readonly #received: (bytes: Uint8Array) => void
  readonly #encoder = new FecEncoder()
  #token = ''
  #open: { socket: WebSocket; lane: SocketLane } | undefined

  constructor(tokens: MediaSocketTokens, maxBacklogBytes: number, received: (bytes: Uint8Array) => void) {
    this.#tokens = tokens
    this.#maxBacklogBytes = maxBacklogBytes
    this.#received = received
  }

  /** Ends any earlier socket or token. */
  issueToken(): string {
    this.close()
    this.#token = randomBytes(16).toString('hex')
    this.#tokens.set(this.#token, (socket) => this.#accept(socket))
    return this.#token
  }

  send(frame: Uint8Array): void {
    const lane = this.#open?.lane.laneAt(performance.now())
    // The socket may keep the bytes, and the caller reuses them.
    if (lane) this.#encoder.send(frame.slice(), [lane])
  }

  close(): void {
    this.#tokens.delete(this.#token)
    this.#open?.socket.terminate()
    this.#open = undefined
  }

  #accept(socket: WebSocket): void {
    this.close()
    // Only a client that acknowledges what it has not read can build up a backlog.
    const lane = new SocketLane((bytes) =>
      socket.bufferedAmount > this.#maxBacklogBytes ? socket.terminate() : socket.send(bytes),
    )
    const isCurrent = (): boolean => this.#open?.socket === socket
    this.#open = { socket, lane }
    socket.on('message', (bytes: Buffer) => {
      if (bytes.length > LIMITS.frameBytes) socket.terminate()
      else if (isCurrent() && lane.receive(bytes, performance.now())) this.#received(new Uint8Array(bytes))
      lane.acknowledge()
    })
    // These count against the rate of frames, like any bad one.
    for (const event of ['ping', 'pong']) socket.on(event, () => this.#received(new Uint8Array()))
    socket.on('close', () => isCurrent() && this.close())
  }
}
