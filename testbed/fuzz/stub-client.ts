import assert from 'node:assert/strict'
import {
  decodeFrame,
  decodeMessage,
  FRAME_HEADER_BYTES,
  PROTOCOL_VERSION,
  ServerMessage,
} from '@sotto/protocol'
import type { ClientEvents, ClientTransport, Hub } from '@sotto/sfu-mixer/core'

/** A client of the server's core that remembers just enough to send something plausible next. */
export class StubClient implements ClientTransport {
  readonly address: string
  readonly network: string
  readonly connection: ClientEvents
  challenge: Uint8Array = new Uint8Array()
  seat: number | undefined
  seatToken: Uint8Array | undefined
  leads = false
  lastEpoch = 0
  /** The epoch and tick of the last frame from the mixer. */
  heard = { epoch: 0, tick: 0 }
  closed = false

  constructor(hub: Hub, address: string, now: number) {
    this.address = this.network = address
    this.connection = hub.connect(this, now)
  }

  send(bytes: Uint8Array): void {
    const message = decodeMessage(ServerMessage, bytes)
    assert.ok(typeof message !== 'string', 'The server sends only what its clients can read')
    if (message.type === 'hello') this.challenge = message.challenge
    if (message.type === 'seated') [this.seat, this.seatToken] = [message.seat, message.token]
    if (message.type === 'not-leading') this.leads = false
    if (message.type === 'leading') [this.leads, this.lastEpoch] = [true, message.lastEpoch]
  }

  sendFrame(bytes: Uint8Array): void {
    // A feature's frames have the same header, with 0x40 added to the version.
    const ofFeature = bytes[0] === 0x40 + PROTOCOL_VERSION
    const frame = decodeFrame(
      ofFeature ? bytes.with(0, PROTOCOL_VERSION) : bytes,
      bytes.length - FRAME_HEADER_BYTES,
    )
    assert.ok(typeof frame !== 'string')
    if (!ofFeature) this.heard = { epoch: frame.epoch, tick: frame.tick }
  }

  openMedia(): void {}

  useOneLane(): void {}

  offerMediaSocket(): void {}

  pause(): void {}

  close(): void {
    this.closed = true
    this.leads = false
  }
}
