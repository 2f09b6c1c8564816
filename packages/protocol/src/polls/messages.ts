import { z } from 'zod'
import { bytes, keyOf, list, message, seat, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { POLL_LIMITS } from './notice.ts'

export const BALLOT_REFUSALS = {
  malformed: 'it was not a ciphertext of the right size',
  late: 'it came after the ballot box had closed',
  unsigned: 'it was not the ballot that its voter had signed',
  second: 'a ballot had already been handed in for that voter',
}
export const BallotRefusal = keyOf(BALLOT_REFUSALS)
export type BallotRefusal = z.infer<typeof BallotRefusal>

const sealed = { body: bytes(1, LIMITS.messageBytes) }
const ballot = { voter: u32, body: bytes(0, LIMITS.messageBytes) }

export const POLL_MESSAGES = {
  fromMember: [
    /** A `PollReply`, which the leader receives as `member-poll-reply`. */
    message('poll-reply', sealed),
    message('ballot', ballot),
    message('ballot-request', { voters: list(u32, POLL_LIMITS.fetch) }),
  ],
  fromLeader: [
    /** A member's key for this poll. It also sets the seat's quota of reply bytes and of fetched ballots. */
    message('poll-key', { seat, ...sealed, replyBytes: u32, ballots: u32 }),
    /** A `PollBroadcast`, for those seats or else for everyone. */
    message('poll-broadcast', { seats: list(seat, POLL_LIMITS.trustees.most).optional(), ...sealed }),
    /** From each listed voter, the server accepts only the ballot that has the listed hash. */
    message('ballot-box-open', {
      poll: bytes(32),
      slots: z.int().min(1).max(POLL_LIMITS.slots),
      digests: list(z.tuple([u32, bytes(32)]), POLL_LIMITS.voters.most),
    }),
    message('ballot-box-close', {}),
    message('ballot-box-drop', {}),
  ],
  fromServer: [
    message('poll-key', sealed),
    message('poll-broadcast', sealed),
    /** Answers `ballot-request`. The body is empty if that voter has handed in no ballot. */
    message('ballot', ballot),
    message('ballot-refused', { reason: BallotRefusal }),
    message('member-poll-reply', { seat, ...sealed }),
    /** The homomorphic sum, once every ballot is in or the ballot box has been closed. */
    message('ballot-box-total', {
      voters: list(u32, POLL_LIMITS.voters.most),
      sum: bytes(1, LIMITS.messageBytes),
    }),
    /** The server has no memory to spare for the ballots. */
    message('ballot-box-refused', {}),
  ],
} as const
