import { randomInt } from 'node:crypto'
import { Participant, type Platform, type PollView } from '@sotto/client'
import { ClientMessage, decodeMessage, type Invite, ServerMessage } from '@sotto/protocol'
import { voteOf } from './votes.ts'

/**
 * A whole client that votes by its number. The benchmark can stop its reading of the board, so that it does no
 * work while another party is being timed.
 */
export class GatedVoter {
  readonly number: number
  readonly participant: Participant
  /** How many posts it has sent, and how many bytes the board has sent it. */
  posts = 0
  bytesRead = 0
  #held: (() => void)[] | undefined
  #stopAt: { posts: number; reached: () => void } | undefined

  /** It reads only a random `snapshotShare` of the snapshots, which would keep a process of hundreds busy. */
  constructor(platform: Platform, invite: Invite, number: number, deaf: boolean, snapshotShare: number) {
    const { network } = platform
    const openSocket: Platform['network']['openSocket'] = (url, events, node) => {
      const received = (bytes: Uint8Array): void => {
        const message = decodeMessage(ServerMessage, bytes)
        const type = typeof message === 'string' ? '' : message.type
        if (type === 'snapshot' && randomInt(100) >= 100 * snapshotShare) return
        if (type.startsWith('board-')) this.bytesRead += bytes.length
        if (this.#held && type === 'board-page') this.#held.push(() => events.received(bytes))
        else events.received(bytes)
      }
      const socket = network.openSocket(url, { ...events, received }, node)
      const send = (bytes: Uint8Array<ArrayBuffer>): void => {
        socket.send(bytes)
        const message = decodeMessage(ClientMessage, bytes)
        if (typeof message !== 'string' && message.type === 'board-write' && message.post) this.#countPost()
      }
      return { send, close: () => socket.close() }
    }
    this.number = number
    this.participant = Participant.join({ ...platform, network: { ...network, openSocket } }, invite, {
      name: String(number),
      deaf,
    })
  }

  /** Resolves once the poll has reached the stage. */
  async reaches(id: string, stage: PollView['stage']): Promise<PollView> {
    const find = (): PollView | undefined => this.participant.view.polls.find((poll) => poll.id === id)
    await this.participant.until(() => find()?.stage === stage || find()?.failure)
    if (find()!.failure) throw new Error(find()!.failure!.message)
    return find()!
  }

  async vote(id: string): Promise<void> {
    const { question } = await this.reaches(id, 'voting')
    this.participant.vote(voteOf(question.kind, this.number))
  }

  hold(): void {
    this.#held ??= []
  }

  /** Without `deliver`, the pages that were held are lost, and it does no more work on that poll. */
  release(deliver = true): void {
    const held = this.#held ?? []
    this.#held = undefined
    if (deliver) for (const receive of held) receive()
  }

  /** Reads the board until it has sent that many more posts. */
  runUntilPosted(count: number): Promise<void> {
    return new Promise((reached) => {
      this.#stopAt = { posts: this.posts + count, reached }
      this.release()
    })
  }

  #countPost(): void {
    if (++this.posts !== this.#stopAt?.posts) return
    this.hold()
    this.#stopAt.reached()
  }
}
