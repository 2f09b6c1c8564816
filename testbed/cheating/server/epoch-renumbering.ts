import { LIMITS } from '@sotto/protocol'
import { type DecodedPacket, encode } from '../../simulation/packets.ts'

/**
 * Translates between the epoch numbers that clients use and those that the honest core accepts. The core
 * refuses a number that is out of order, but a server that had lied about the last number would accept it.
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
