import { pack } from '@sotto/protocol'

/**
 * Fills a fixed space in each snapshot. Standing items take turns without end, so a newcomer learns them all
 * without asking. One with a new key goes first. Then come the queues, which are said once and in order.
 */
export class RoundRobinPacker<Item> {
  /** Whether every standing item has been said. */
  allSent = false
  readonly #bytes: number
  /** The longest ago first. */
  readonly #said = new Set<string>()

  constructor(bytes: number) {
    this.#bytes = bytes
  }

  /** An item's key must change whenever the item does. A queue waits until those before it are empty. */
  next(standing: ReadonlyMap<string, Item>, queues: readonly Item[][] = []): Item[] {
    const items: Item[] = []
    let space = this.#bytes
    const add = (item: Item): boolean => {
      const { length } = pack(item)
      if (length > space) return false
      space -= length
      items.push(item)
      return true
    }
    const say = (key: string): boolean => {
      if (!add(standing.get(key)!)) return false
      this.#said.delete(key)
      this.#said.add(key)
      return true
    }

    for (const key of this.#said) if (!standing.has(key)) this.#said.delete(key)
    const unchanged = [...this.#said]
    for (const key of standing.keys()) if (!this.#said.has(key) && !say(key)) break
    this.allSent = this.#said.size === standing.size
    for (const queue of queues) {
      while (queue[0] && add(queue[0])) queue.shift()
      if (queue.length > 0) break
    }
    for (const key of unchanged) if (!say(key)) break
    return items
  }
}
