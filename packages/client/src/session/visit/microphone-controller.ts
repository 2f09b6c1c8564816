import { MAIN_ROOM } from '@sotto/protocol'
import type { Microphone } from '../../media/microphone.ts'
import type { VisitParts } from './visit-parts.ts'

/** Gathers everything that can close the microphone, and passes the resulting state to the audio pipeline. */
export class MicrophoneController {
  outOfTouch = false
  readonly #microphone: Microphone
  readonly #parts: VisitParts
  readonly #isJoined: () => boolean

  constructor(microphone: Microphone, parts: VisitParts, isJoined: () => boolean) {
    this.#microphone = microphone
    this.#parts = parts
    this.#isJoined = isJoined
  }

  /** The microphone stays closed until a snapshot on this connection says that the host has not muted it. */
  apply(): void {
    const { member, election, audio, features } = this.#parts
    const entry = this.#isJoined() ? member.rosterEntry : undefined
    const onLine = features.some(({ takesMicrophone }) => takesMicrophone)
    const keys = audio.keys.inUse
    const leavingAllRooms = election.isLeavingAllRooms(keys)
    const keyExposed = keys !== undefined && election.isExposed(keys, 'removal')
    this.#microphone.update({ entry, onLine, outOfTouch: this.outOfTouch, leavingAllRooms, keyExposed })
    const { state } = this.#microphone
    audio.setDucked(onLine)
    // Every listener sees who sends with a pad, so that depends on nothing but what the roster shows, or the link.
    const isPresent =
      entry && !entry.hostMuted && !this.#microphone.muted && !this.outOfTouch && !leavingAllRooms
    const reach = election.leader?.breakouts.speakingToAll ? 'all-rooms' : 'room'
    audio.setMicrophone({
      member: entry?.member ?? 0,
      muted: state !== 'open',
      audibility: isPresent ? reach : 'nobody',
      listenOnly: state === 'audience',
    })
  }

  /** Mutes this person and returns true after a long absence. `inContact`: a frame or snapshot has just arrived. */
  checkAbsence({ inContact }: { inContact: boolean }): boolean {
    const { member, features, elapsed, redraw } = this.#parts
    if (!this.#microphone.checkAbsence(inContact && member.lastSnapshot !== undefined, elapsed()))
      return false
    this.apply()
    for (const feature of features) feature.mute?.()
    redraw()
    return true
  }

  checkNews(): void {
    const { member, liveness, election, elapsed, redraw } = this.#parts
    const isExpected = this.#isJoined() && !election.leader && !member.lastSnapshot?.leaving
    if (!this.#microphone.checkNews(isExpected && liveness.lacksNews(elapsed()))) return
    this.apply()
    redraw()
  }

  checkOutOfTouch(): void {
    const { member, liveness, elapsed, redraw } = this.#parts
    const inBreakout = (member.rosterEntry?.room ?? MAIN_ROOM) !== MAIN_ROOM
    const outOfTouch = inBreakout && liveness.outOfTouch(elapsed())
    if (outOfTouch === this.outOfTouch) return
    this.outOfTouch = outOfTouch
    this.apply()
    redraw()
  }
}
