import { LIMITS } from '@sotto/protocol'
import { type DecodedPacket, encode } from '../../simulation/decoded-packet.ts'

/**
 * The honest core refuses an epoch whose number is out of order. A server that has lied about the last number would not,
 * so this translates between the numbers that clients use and those that the core accepts.
 */
export class EpochRenumbering {
  readonly #toCore = new Map<number, number>()
  readonly #toClients = new Map<number, number>()
  #last = 0

  translate(packet: DecodedPacket): DecodedPacket {
    const { direction, content } = packet
    if (content.type === 'epoch-open') this.#open(content.epoch)
    if (content.type === 'leading') {
      this.#last = content.lastEpoch
      return encode(direction, { ...content, lastEpoch: this.#toClients.get(this.#last) ?? this.#last })
    }
    if (!('epoch' in content)) return packet
    const epoch = (direction === 'up' ? this.#toCore : this.#toClients).get(content.epoch) ?? content.epoch
    return epoch === content.epoch ? packet : encode(direction, { ...content, epoch })
  }

  #open(asked: number): void {
    this.#last = asked > this.#last && asked <= this.#last + LIMITS.epochStep ? asked : this.#last + 1
    this.#toCore.set(asked, this.#last)
    this.#toClients.set(this.#last, asked)
  }
}
