import { hexToBytes } from '@noble/curves/utils.js'
import { DOOR_NOTICE_BYTES, doorTranscript, SERVER_LIMITS } from '@sotto/protocol'
import { doorNoticeKeyOf } from '../door-key.ts'
import type { LeaderParts } from './leader-parts.ts'
import { signAsLeader } from './statements.ts'

const EVERY_SNAPSHOTS = 4

/** Tells those who wait that they do. Its timing and size depend only on which seats wait, which the server knows. */
export class DoorNotices {
  readonly #leader: LeaderParts
  readonly #told = new WeakSet<object>()
  #snapshots = 0

  constructor(leader: LeaderParts) {
    this.#leader = leader
  }

  handleSnapshotRequest(): void {
    const { admissions, documents, options } = this.#leader
    const isRound = ++this.#snapshots % EVERY_SNAPSHOTS === 0
    const due = admissions.waitingRoom.waiting
      .filter((knock) => isRound || !this.#told.has(knock))
      .slice(0, SERVER_LIMITS.waiting.most)
    if (due.length === 0) return
    for (const knock of due) this.#told.add(knock)
    const { title, startsAt } = documents.details ?? {}
    const content = {
      date: Math.floor(options.date()),
      title,
      startsAt,
      message: documents.doorMessage || undefined,
    }
    const signed = signAsLeader(options, doorTranscript(options.meeting, content))
    const key = doorNoticeKeyOf({
      meeting: options.meeting,
      secret: hexToBytes(admissions.links.secrets[0]!),
    })
    const body = key.seal({ content, signed }, DOOR_NOTICE_BYTES)
    options.send({ type: 'door-notice', seats: due.map(({ seat }) => seat), body })
  }
}
