import { equalBytes } from '@noble/curves/utils.js'
import { ballotLayout, type RnsPolynomialCodec, type ResidueVectors } from '@sotto/he-wasm/polls'
import { ballotDigest, type BallotRefusal, type LeaderMessage, type OfType } from '@sotto/protocol'

/** Adds up one poll's encrypted ballots as they come. It also keeps them, so trustees can check the sum. */
export class BallotBox {
  closed = false
  readonly #poll: Uint8Array
  readonly #layout: RnsPolynomialCodec
  /** For each voter who has yet to vote, the hash that their ballot must have. */
  readonly #awaited: Map<number, Uint8Array>
  readonly #ballots = new Map<number, Uint8Array>()
  readonly #sum: ResidueVectors

  constructor({ poll, slots, digests }: OfType<LeaderMessage, 'ballot-box-open'>) {
    this.#poll = poll
    this.#layout = ballotLayout(slots)
    this.#awaited = new Map(digests)
    this.#sum = this.#layout.zeros()
  }

  get bytes(): number {
    return (this.#awaited.size + this.#ballots.size) * this.#layout.bytes
  }

  get full(): boolean {
    return this.#awaited.size === 0
  }

  get total(): { voters: number[]; sum: Uint8Array } {
    return { voters: [...this.#ballots.keys()].sort((a, b) => a - b), sum: this.#layout.write(this.#sum) }
  }

  ballotOf(voter: number): Uint8Array | undefined {
    return this.#ballots.get(voter)
  }

  add(voter: number, ballot: Uint8Array, evenIfClosed = false): BallotRefusal | void {
    if (this.#ballots.has(voter)) return 'second'
    if (this.closed && !evenIfClosed) return 'late'
    const ciphertext = this.#layout.read(ballot)
    if (!ciphertext) return 'malformed'
    const digest = this.#awaited.get(voter)
    if (!digest || !equalBytes(digest, ballotDigest(this.#poll, voter, ballot))) return 'unsigned'
    this.#awaited.delete(voter)
    this.#ballots.set(voter, new Uint8Array(ballot))
    this.#layout.add(this.#sum, ciphertext)
  }
}
