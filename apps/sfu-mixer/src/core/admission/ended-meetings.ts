import { compactCopy, type EndNotice } from '@sotto/protocol'

/** After this long, a guest is more likely early for the next meeting than late for the last. */
const REMEMBERED_MS = 60 * 60_000
const MAX_REMEMBERED = 10_000

/** Remembers which meetings have recently ended, so that a late guest can be told. */
export class EndedMeetings {
  /** By meeting ID, oldest first. */
  readonly #ended = new Map<string, { at: number; charterVersion: number; notice: EndNotice }>()

  /** A newer charter voids the notice, since it may have revoked whoever ended the meeting. */
  noticeOf(id: string, charterVersion = 0): EndNotice | undefined {
    const ending = this.#ended.get(id)
    return ending && charterVersion <= ending.charterVersion ? ending.notice : undefined
  }

  add(id: string, charterVersion: number, notice: EndNotice, now: number): void {
    this.#ended.set(id, { at: now, charterVersion, notice: compactCopy(notice) })
    this.sweep(now)
  }

  delete(id: string): void {
    this.#ended.delete(id)
  }

  sweep(now: number): void {
    for (const [id, { at }] of this.#ended) {
      if (now - at < REMEMBERED_MS && this.#ended.size <= MAX_REMEMBERED) return
      this.#ended.delete(id)
    }
  }
}
