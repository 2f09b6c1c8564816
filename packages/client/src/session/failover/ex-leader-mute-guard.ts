import { equalBytes } from '@noble/curves/utils.js'
import type { Leader } from '../leader/leader.ts'
import type { HeldKeys } from '../member/member.ts'
import type { PairChannel } from '../pair-channel.ts'

/**
 * Keeps the screen and the microphone safe after a leader steps down. Their own client may go on using a key
 * or a mask that they had begun to replace, and no snapshot will ever say so.
 */
export class ExLeaderMuteGuard {
  #lastPair: PairChannel | undefined
  #allRoomsSession: Uint8Array | undefined
  /** Set if the client had not received the leader's last key, whose code is `finalCode`. */
  #stale: { pair: PairChannel | undefined; session: Uint8Array; finalCode: string | undefined } | undefined

  /** Whether the client holds a key that this person meant to replace, as after removing someone. */
  get keyIsStale(): boolean {
    return this.#stale !== undefined
  }

  /** Whether these keys are of a session whose masks were left carrying this person's voice to all rooms. */
  isHeardInAllRooms({ session }: HeldKeys): boolean {
    return this.#allRoomsSession !== undefined && equalBytes(session, this.#allRoomsSession)
  }

  /** Takes the security codes of the key that the client holds, and of the leader's newest, if it exists. */
  handleStepDown(leader: Leader, heldCode: string | undefined, finalCode: string | undefined): void {
    const { session } = leader.options
    if (leader.succession.hasLed && (!finalCode || finalCode !== heldCode))
      this.#stale = { pair: this.#lastPair, session, finalCode }
    if (leader.breakouts.speakingToAll || leader.roster.leader?.heardByAll) this.#allRoomsSession = session
  }

  /** A key stops being stale when the last one arrives after all, or another leader welcomes this person. */
  handleSnapshot({ session, securityCode }: HeldKeys, pair: PairChannel): void {
    const stale = this.#stale
    const welcomedAgain = stale && pair !== stale.pair && !equalBytes(session, stale.session)
    if (welcomedAgain || securityCode === stale?.finalCode) this.#stale = undefined
    this.#lastPair = pair
  }
}
