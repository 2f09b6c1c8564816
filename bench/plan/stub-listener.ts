import { createKnock } from '@sotto/client/testing'
import {
  type ClientMessage,
  decodeMessage,
  encodeMessage,
  type Invite,
  ServerMessage,
  Signer,
  snapshotBytes,
  STATUS_BYTES,
} from '@sotto/protocol'
import type { ClientEvents, Hub } from '@sotto/sfu-mixer/core'
import type { VirtualScheduler } from '../../testbed/simulation/virtual-scheduler.ts'

const FINGERPRINT = { algorithm: 'sha-256', value: Array(32).fill('00').join(':') } as const
const STATUS = encodeMessage({ type: 'status', body: new Uint8Array(STATUS_BYTES) })
const ONE_WAY_MS = 10

/**
 * A guest that costs its node and the leader what a real one does, and this machine almost nothing. Its knock
 * is real, but it decrypts nothing. So its statuses only have the right size, and the leader cannot open them.
 */
export class StubListener {
  bytesDown = 0
  hears = false
  readonly #connection: ClientEvents
  readonly #scheduler: VirtualScheduler
  #admitted = false

  constructor(hub: Hub, scheduler: VirtualScheduler, invite: Invite, number: number) {
    this.#scheduler = scheduler
    const address = String(number)
    const send = (bytes: Uint8Array): void => {
      this.bytesDown += bytes.length
      if (bytes.length >= snapshotBytes(0)) return
      const message = decodeMessage(ServerMessage, bytes) as ServerMessage
      this.#handleMessage(message, invite, `Member number ${number}`)
    }
    const sendFrame = (frame: Uint8Array): void => {
      this.bytesDown += frame.length
      // The header's byte 7 is the low byte of the epoch, which is 0 until this seat is mixed.
      this.hears = frame[7] !== 0
    }
    const idle = { openMedia() {}, useOneLane() {}, offerMediaSocket() {}, pause() {}, close() {} }
    this.#connection = hub.connect({ ...idle, address, network: address, send, sendFrame }, scheduler.now)
    this.#send({ type: 'join', meeting: invite.meeting })
  }

  #handleMessage(message: ServerMessage, invite: Invite, name: string): void {
    const scheduler = this.#scheduler
    if (message.type === 'heartbeat' && this.#admitted && !message.quiet)
      scheduler.after(2 * ONE_WAY_MS, () => this.#connection.receive(STATUS, scheduler.now))
    if (message.type === 'welcome') {
      this.#admitted = true
      this.#send({ type: 'media-offer', lane: 0, fingerprint: FINGERPRINT })
    }
    if (message.type !== 'knock-request') return
    scheduler.after(ONE_WAY_MS, async () => {
      const signer = new Signer(crypto.getRandomValues(new Uint8Array(32)))
      const { body } = await createKnock(invite, message.nonce, signer, { name, bot: false })
      this.#send({ type: 'knock', body })
    })
  }

  #send(message: ClientMessage): void {
    this.#scheduler.after(ONE_WAY_MS, () =>
      this.#connection.receive(encodeMessage(message), this.#scheduler.now),
    )
  }
}
