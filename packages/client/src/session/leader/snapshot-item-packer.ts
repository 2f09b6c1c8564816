import { pack } from '@sotto/protocol'

/**
 * Fills a fixed number of bytes in each snapshot. New or changed items go first, and then queued items, which
 * are sent once. Any space left repeats the other items in turn, so that a newcomer learns them all without
 * asking.
 */
export class SnapshotItemPacker<Item> {
  readonly #bytes: number
  /** The keys of the items that have been sent, the least recent first. */
  readonly #sent = new Set<string>()

  constructor(bytes: number) {
    this.#bytes = bytes
  }

  hasSent(key: string): boolean {
    return this.#sent.has(key)
  }

  /** An item's key must change whenever the item does. Each queue waits until those before it are empty. */
  next(repeated: ReadonlyMap<string, Item>, queues: readonly Item[][] = [], reservedBytes = 0): Item[] {
    const items: Item[] = []
    let space = this.#bytes - reservedBytes
    const add = (item: Item): boolean => {
      const { length } = pack(item)
      if (length > space) return false
      space -= length
      items.push(item)
      return true
    }
    const addRepeated = (key: string): boolean => {
      if (!add(repeated.get(key)!)) return false
      this.#sent.delete(key)
      this.#sent.add(key)
      return true
    }

    for (const key of this.#sent) if (!repeated.has(key)) this.#sent.delete(key)
    const unchanged = [...this.#sent]
    for (const key of repeated.keys()) if (!this.#sent.has(key) && !addRepeated(key)) break
    for (const queue of queues) {
      while (queue[0] && add(queue[0])) queue.shift()
      if (queue.length > 0) break
    }
    for (const key of unchanged) if (!addRepeated(key)) break
    return items
  }
}
