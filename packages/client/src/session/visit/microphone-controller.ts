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
    const leavingAllRooms = election.isLeavingAllRooms(audio.keys.inUse)
    this.#microphone.update({ entry, onLine, outOfTouch: this.outOfTouch, leavingAllRooms })
    const { state } = this.#microphone
    audio.setDucked(onLine)
    audio.setMicrophone(entry?.member ?? 0, state !== 'open', state === 'audience')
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
