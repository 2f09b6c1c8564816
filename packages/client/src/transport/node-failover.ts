/** A server cannot keep a client hopping for ever. */
const MOST_HOPS = 16

/** Which node of a cluster to try. With none known, it is always the one that the app names. */
export class NodeFailover {
  /** Nothing stands for the app's own. */
  current: string | undefined
  readonly #secure: boolean
  readonly #tried = new Set<string | undefined>()
  #others: readonly string[] = []

  constructor(appUrl: string) {
    this.#secure = appUrl.startsWith('https:')
  }

  get hasOthers(): boolean {
    return this.#others.length > 0
  }

  addNodes(urls: readonly string[]): void {
    const usable = urls.filter((url) => !this.#secure || url.startsWith('https:'))
    // Those that this node does not name may be there all the same, so they only move to the end.
    this.#others = [...new Set([...usable, ...this.#others])].slice(0, MOST_HOPS)
  }

  handleConnected(): void {
    this.#tried.clear()
  }

  /** Chooses a node that has not been tried. With none left it gives false, and the next round starts at the app's own. */
  tryNext(): boolean {
    this.#tried.add(this.current)
    this.current =
      this.#tried.size < MOST_HOPS ? this.#others.find((url) => !this.#tried.has(url)) : undefined
    if (this.current === undefined) this.#tried.clear()
    return this.current !== undefined
  }
}
