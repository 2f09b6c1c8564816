import type { DisconnectReason } from './ending.ts'

const TRANSIENT: readonly DisconnectReason[] = ['lost', 'unreachable', 'shutdown', 'media-failed']
/** These lead to another node. `lost` first retries the same one, where a leader's session can go on. */
const NODE_FAILURES: readonly DisconnectReason[] = ['unreachable', 'shutdown', 'busy', 'media-failed']
const FAILOVER_MS = 50
/** The limit stops a server from sending a client from node to node for ever. */
const MAX_NODES = 16
const FIRST_DELAY_MS = 200
const MAX_DELAY_MS = 800
/** About five minutes. */
const MAX_ATTEMPTS = 400
/** After a restart, a crowd can briefly exceed a rate limit. Only a limit that lasts is reported. */
const AT_LIMIT = { delayMs: 3000, attempts: 10 }

/** A busy device can miss the time for its first sound, so that is tried more than once. */
const MAX_SILENT_TRIES = 3
/** A server that keeps closing without the leader's signature will not stop, and each retry knocks again. */
const MAX_UNSIGNED_CLOSES = 5

/** Decides whether to reconnect, to which node of a cluster, and when, with exponential backoff. */
export class ReconnectPolicy {
  /** The node to connect to. Undefined means the one that the app names. */
  node: string | undefined
  otherNodes: readonly string[] = []
  readonly #triedNodes = new Set<string | undefined>()
  /** How far any connection has got. What has never worked is reported at once, and not retried. */
  #reached: 'nothing' | 'seat' | 'audio' = 'nothing'
  #attempts = 0
  #attemptsAtLimit = 0
  #unsignedCloses = 0
  #silentTries = 0

  /** Treats the server as known to work, as for a tab that was in the meeting before a reload. */
  constructor(keepTrying = false) {
    if (keepTrying) this.#reached = 'seat'
  }

  addNodes(urls: readonly string[]): void {
    // A node that this list leaves out may still be running, so it only moves to the end.
    this.otherNodes = [...new Set([...urls, ...this.otherNodes])].slice(0, MAX_NODES)
  }

  handleUnsignedClose(): void {
    this.#unsignedCloses++
  }

  handleSeated(): void {
    if (this.#reached === 'nothing') this.#reached = 'seat'
  }

  /** A seat alone does not reset the counts, or a server that seats and drops would be retried for ever. */
  handleHeartbeat(): void {
    this.handleSeated()
    if (this.#reached === 'seat') this.#attempts = this.#attemptsAtLimit = 0
  }

  handleAudio(): void {
    this.#reached = 'audio'
    this.#attempts = this.#attemptsAtLimit = this.#unsignedCloses = 0
    this.#triedNodes.clear()
  }

  /** Returns undefined if the client should give up. */
  delayAfter(why: DisconnectReason): number | undefined {
    if (NODE_FAILURES.includes(why) && this.#tryNextNode()) return FAILOVER_MS
    if (this.#reached === 'nothing') return undefined
    if (this.#reached === 'seat' && why === 'media-failed' && ++this.#silentTries >= MAX_SILENT_TRIES)
      return undefined
    if (why === 'limit') return this.#attemptsAtLimit++ < AT_LIMIT.attempts ? AT_LIMIT.delayMs : undefined
    if (!TRANSIENT.includes(why) || this.#attempts >= MAX_ATTEMPTS) return undefined
    if (this.#unsignedCloses > MAX_UNSIGNED_CLOSES) return undefined
    return Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** this.#attempts++)
  }

  /** Moves to an untried node. If none is left, it returns false and starts over at the app's own. */
  #tryNextNode(): boolean {
    const tried = this.#triedNodes.add(this.node)
    this.node = tried.size < MAX_NODES ? this.otherNodes.find((url) => !tried.has(url)) : undefined
    if (this.node === undefined) tried.clear()
    return this.node !== undefined
  }
}
