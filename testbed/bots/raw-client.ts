import { once } from 'node:events'
import {
  type ClientMessage,
  decodeMessage,
  DEFAULT_SETTINGS,
  encodeMessage,
  leadTranscript,
  meetingIdOf,
  type OfType,
  ServerMessage,
  SIGNALLING_PATH,
  signCharter,
  Signer,
  WELCOME_BYTES,
} from '@sotto/protocol'
import { type ClientOptions, WebSocket } from 'ws'

const random = (bytes: number): Uint8Array => crypto.getRandomValues(new Uint8Array(bytes))

/** A bare WebSocket to a server on this machine, for sending what no real client would. */
export class RawClient {
  readonly socket: WebSocket
  /** The latest message of each type. */
  readonly #received = new Map<string, ServerMessage>()
  readonly closed: Promise<unknown>

  constructor(url: string, options?: ClientOptions) {
    if (new URL(url).hostname !== 'localhost') throw new Error('This is for servers on loopback only.')
    this.socket = new WebSocket(new URL(SIGNALLING_PATH, url), options)
    this.closed = new Promise((resolve) => this.socket.on('close', resolve))
    this.socket.on('error', () => {})
    this.socket.on('message', (bytes: Buffer) => {
      const message = decodeMessage(ServerMessage, bytes)
      if (typeof message !== 'string') this.#received.set(message.type, message)
    })
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN
  }

  send(message: ClientMessage): void {
    this.socket.send(encodeMessage(message))
  }

  /** Waits for a message of this type. Returns `undefined` if the socket closes first. */
  async expect<Type extends ServerMessage['type']>(
    type: Type,
  ): Promise<OfType<ServerMessage, Type> | undefined> {
    while (!this.#received.has(type) && this.socket.readyState !== WebSocket.CLOSED)
      await Promise.race([once(this.socket, 'message').catch(() => {}), this.closed])
    return this.#received.get(type) as OfType<ServerMessage, Type> | undefined
  }

  /** Opens a meeting, and admits itself as seat 1 of epoch 1. Returns false if the server refuses. */
  async lead(): Promise<boolean> {
    const hello = await this.expect('hello')
    if (!hello) return false
    const signer = new Signer(random(32))
    const session = random(16)
    this.send({
      type: 'lead',
      era: 1,
      charter: signCharter(signer, { settings: DEFAULT_SETTINGS, version: 0, coHosts: [] }),
      key: signer.publicKey,
      session,
      signature: signer.sign(leadTranscript(hello.challenge, meetingIdOf(signer.publicKey), session)),
      reason: 'resume',
      term: 0,
    })
    if (!(await this.expect('leading'))) return false
    const sealed = { encapsulation: random(1120), body: random(WELCOME_BYTES), signature: random(64) }
    this.send({ type: 'welcome', seat: 1, leaderKey: signer.publicKey, ...sealed })
    this.send({ type: 'epoch-open', epoch: 1 })
    this.send({ type: 'epoch-keys', seat: 1, epoch: 1, generation: 0, body: random(1) })
    return true
  }
}
