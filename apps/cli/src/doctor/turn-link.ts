// A bot's WebRTC cannot be held to a relay: it tries the direct route too. So the doctor speaks TURN (RFC 8656) itself.
import { createHash } from 'node:crypto'
import type { Relay } from '@sotto/protocol'
import { type LinkEvents, linkToTurn, type PacketLink } from './packet-link.ts'
import {
  type Attributes,
  attributesOf,
  encodeRequest,
  familyOf,
  isStun,
  newTransaction,
  transactionOf,
  uint16s,
  xorAddress,
} from './stun.ts'

const ALLOCATE = 0x003
const CHANNEL_BIND = 0x009
const CHANNEL = 0x4000
const UDP = 17
const RETRANSMIT_MS = 500

/** Relays packets to one peer. Those that are sent before the relay is ready are dropped. */
export class TurnLink implements PacketLink {
  readonly #link: ReturnType<typeof linkToTurn>
  #pending: { request: Buffer; answered: (answer: Attributes) => void } | undefined
  #retransmitting: NodeJS.Timeout | undefined
  #isBound = false

  constructor(url: string, relay: Relay, peer: { address: string; port: number }, events: LinkEvents) {
    const received = (packet: Buffer): void => {
      if (packet.length < 4) return
      if (!isStun(packet)) events.received(packet.subarray(4, 4 + packet.readUInt16BE(2)))
      else if (this.#pending && transactionOf(packet).equals(transactionOf(this.#pending.request)))
        this.#pending.answered(attributesOf(packet))
    }
    this.#link = linkToTurn(url, { ...events, received })
    this.#bind(relay, peer.address, peer.port).catch((error: Error) => events.failed(error.message))
  }

  send(packet: Buffer): void {
    if (this.#isBound) this.#link.send(Buffer.concat([uint16s(CHANNEL, packet.length), packet]))
  }

  close(): void {
    clearInterval(this.#retransmitting)
    this.#link.close()
  }

  async #bind({ username, credential }: Relay, ip: string, port: number): Promise<void> {
    const wanted = { transport: Buffer.of(UDP, 0, 0, 0), family: Buffer.of(familyOf(ip), 0, 0, 0) }
    const { realm, nonce } = await this.#ask(encodeRequest(ALLOCATE, newTransaction(), wanted))
    if (!realm || !nonce) throw new Error('it asks for no password')
    const key = createHash('md5').update(`${username}:${realm.toString()}:${credential}`).digest()
    const demand = async (method: number, attributes: (transaction: Buffer) => Attributes): Promise<void> => {
      const transaction = newTransaction()
      const signed = { ...attributes(transaction), username: Buffer.from(username), realm, nonce }
      const { error } = await this.#ask(encodeRequest(method, transaction, signed, key))
      if (error) throw new Error(`error ${100 * error.readUInt8(2) + error.readUInt8(3)}`)
    }
    await demand(ALLOCATE, () => wanted)
    await demand(CHANNEL_BIND, (id) => ({ channel: uint16s(CHANNEL, 0), peer: xorAddress(ip, port, id) }))
    this.#isBound = true
  }

  #ask(request: Buffer): Promise<Attributes> {
    this.#link.send(request)
    if (!this.#link.reliable)
      this.#retransmitting = setInterval(() => this.#link.send(request), RETRANSMIT_MS)
    return new Promise<Attributes>((answered) => (this.#pending = { request, answered })).finally(() =>
      clearInterval(this.#retransmitting),
    )
  }
}
