// Messages for joining, leading, keys and the meeting's state. Each `body` is sealed: see sealed.ts.
import { z } from 'zod'
import { bytes, epoch, list, message, seat, u32 } from '../wire/encoding.ts'
import { ExceededLimit, LIMITS, SERVER_LIMITS } from '../wire/limits.ts'
import { EndNotice, Era, LeaderSignature, Ticket } from './attestations.ts'
import { Charter } from './charter.ts'
import { CloseReason, DismissReason } from './close-reasons.ts'
import { DOOR_NOTICE_BYTES } from './door.ts'
import { Encapsulation, HpkeKey, MeetingId, Permit, SessionId, Signature, SigningKey } from './identity.ts'
import { KNOCK_BYTES, snapshotBytes, STATUS_BYTES, WELCOME_BYTES } from './sealed.ts'
import { Settings } from './settings.ts'

/**
 * Why a client asks to lead. `resume`: it led in that term, and nobody has since. `vacancy`: nobody leads,
 * or the leader has offered it the lead. `seize`: it is the host, who may take over from anyone.
 */
export const ClaimReason = z.enum(['resume', 'vacancy', 'seize'])
export type ClaimReason = z.infer<typeof ClaimReason>

export const Presence = z.enum(['hosted', 'co-hosted', 'host-away', 'ended', 'no-meeting'])
export type Presence = z.infer<typeof Presence>

/** Wait for a meeting that has ended, or reopen it as its host. Only a person sets it, never a reconnect. */
const evenIfEnded = z.boolean().optional()
/** Random. Whoever shows it gets their seat back, if nobody has led since they lost it. */
const seatToken = bytes(16)

// The server relays these between a member and the leader, and only adds or removes the seat.
const knockRequest = { nonce: bytes(16) }
const knock = { body: bytes(KNOCK_BYTES) }
const welcome = {
  leaderKey: SigningKey,
  encapsulation: Encapsulation,
  body: bytes(WELCOME_BYTES),
  signature: Signature,
}
const handoverRequest = { hpkeKey: HpkeKey, signed: LeaderSignature }
const handover = { encapsulation: Encapsulation, body: bytes(1, LIMITS.messageBytes) }
const epochKeys = { epoch, body: bytes(1, 8192) }
const doorNotice = { body: bytes(DOOR_NOTICE_BYTES) }
const status = { body: bytes(STATUS_BYTES) }
const snapshot = { epoch, body: bytes(snapshotBytes(0), LIMITS.messageBytes) }

export const SESSION_MESSAGES = {
  beforeSeat: [
    message('presence-request', { meeting: MeetingId }),
    /** Starts a connection test. The server then answers each frame with one of a downlink's size. */
    message('probe', { settings: Settings }),
    message('join', {
      meeting: MeetingId,
      evenIfEnded,
      charter: Charter.optional(),
      ticket: Ticket.optional(),
      seatToken: seatToken.optional(),
    }),
    /** A seated client may send it too. Whoever is refused becomes an ordinary member. */
    message('lead', {
      charter: Charter,
      key: SigningKey,
      session: SessionId,
      signature: Signature,
      reason: ClaimReason,
      term: u32,
      /** Decides between two devices that hold the same key. */
      era: Era,
      evenIfEnded,
      permit: Permit.optional(),
    }),
  ],
  fromMember: [
    message('knock', knock),
    message('handover', handover),
    message('status', status),
    /** Passes on a charter that is newer than the server's. */
    message('charter', { charter: Charter }),
  ],
  fromLeader: [
    message('knock-request', { seat, ...knockRequest }),
    message('handover-request', { seat, ...handoverRequest }),
    message('welcome', { seat, ...welcome, audience: z.boolean().optional() }),
    /** A seat in the audience is not mixed, needs no masks, and hears the main room. */
    message('audience-set', { seat, on: z.boolean() }),
    message('dismiss', { seat, reason: DismissReason, signed: LeaderSignature }),
    /** Replaces the era given in `lead`, after the leader has learned of a later one. */
    message('era-set', { era: Era }),
    /** Lets that key claim the lead. Without a key, it withdraws the offer. */
    message('lead-offer', { key: SigningKey.optional() }),
    message('door-notice', { seats: list(seat, SERVER_LIMITS.waiting.most), ...doorNotice }),
    message('epoch-open', { epoch }),
    /** Lets a seat have masks in that epoch. It is mixed from the first generation whose keys it is sent. */
    message('epoch-seat', { seat, epoch }),
    message('epoch-keys', { seat, generation: u32, ...epochKeys }),
    /** From that tick, only frames of this generation are mixed. An epoch starts with its first one. */
    message('epoch-start', { epoch, generation: u32, tick: u32 }),
    message('snapshot', snapshot),
    message('end', { notice: EndNotice }),
  ],
  fromServer: [
    /** `term` counts the changes of leader. `notice` comes with the presence `ended`. */
    message('presence', {
      presence: Presence,
      term: u32,
      settings: Settings.optional(),
      notice: EndNotice.optional(),
    }),
    /** With `restored`, this is the client's old seat, under the same key. The last snapshot follows. */
    message('seated', { seat, token: seatToken, restored: z.boolean().optional() }),
    message('knock-request', knockRequest),
    message('handover-request', handoverRequest),
    message('door-notice', doorNotice),
    message('welcome', welcome),
    message('epoch-keys', epochKeys),
    message('snapshot', snapshot),
    /** The newest that the server has seen. */
    message('charter', { charter: Charter }),
    message('closed', {
      reason: CloseReason,
      limit: ExceededLimit.optional(),
      /** It is the server that is full, and not the meeting. */
      busy: z.boolean().optional(),
      /** Proof that the leader dismissed this client, or ended the meeting. */
      signed: LeaderSignature.optional(),
      notice: EndNotice.optional(),
    }),
    /** Refuses `lead`, or tells a leader that another has taken over. */
    message('not-leading', {}),

    // Only the leader receives the rest.
    message('leading', {
      /** This session was the last to lead, so the epochs and masks that it gave the server still stand. */
      resumed: z.boolean(),
      term: u32,
      /** The last leader's era, or 0. It is unsigned, so it can only cause a warning about lost state. */
      lastEra: Era,
      lastEpoch: u32,
      seats: z.array(z.object({ seat, admitted: z.boolean() })),
    }),
    message('member-arrived', { seat }),
    message('member-left', { seat }),
    message('member-knock', { seat, ...knock }),
    message('member-handover', { seat, ...handover }),
    message('member-status', { seat, ...status }),
    /**
     * Comes halfway between two heartbeats, when the statuses are in. `epoch` is the one in force. `mostPeople` is
     * how large the meeting can grow, and is given only near that size.
     */
    message('snapshot-request', { tick: u32, epoch: u32, mostPeople: u32.optional() }),
  ],
} as const
