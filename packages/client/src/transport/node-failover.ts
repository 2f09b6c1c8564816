/** The limit stops a server from sending a client from node to node for ever. */
const MAX_NODES = 16

/** Chooses which node of a cluster to connect to. With none known, it is the one that the app names. */
export class NodeFailover {
  /** Undefined means the node that the app names. */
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
    // A node that this list leaves out may still be running, so it only moves to the end.
    this.#others = [...new Set([...usable, ...this.#others])].slice(0, MAX_NODES)
  }

  handleConnected(): void {
    this.#tried.clear()
  }

  /** Moves to an untried node. If none is left, it returns false and starts over at the app's own. */
  tryNext(): boolean {
    this.#tried.add(this.current)
    this.current =
      this.#tried.size < MAX_NODES ? this.#others.find((url) => !this.#tried.has(url)) : undefined
    if (this.current === undefined) this.#tried.clear()
    return this.current !== undefined
  }
}
