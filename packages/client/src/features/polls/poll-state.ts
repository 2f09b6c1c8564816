// What a member stores so that a poll outlasts a reload. All else is read from the board again.
import { bytesToHex, hexToBytes } from '@noble/curves/utils.js'
import { BOARD_LIMITS, bytes, Digest, pack, u32, unpack } from '@sotto/protocol'
import { z } from 'zod'

const numbers = z.array(z.number()).readonly()
const Vote = z.union([z.number(), numbers, z.object({ values: numbers, weight: z.number() })])
const anyBytes = bytes(0, BOARD_LIMITS.postBytes)

const PollState = z.object({
  id: Digest,
  key: bytes(32),
  /** By index on the roll. They are erased once the set of ballots is fixed, and no ballot is cast after that. */
  votes: z.array(z.tuple([u32, Vote])).optional(),
  /** The terms under which this member has cast their ballots. They never cast any under other terms. */
  castOn: Digest.optional(),
  /** A trustee's secrets, until the poll is over, and the one set of ballots that it has approved. */
  trustee: z
    .object({ seed: bytes(32), keyShare: anyBytes, publicKey: anyBytes, approved: Digest.optional() })
    .optional(),
  over: z.boolean(),
})
export type PollState = z.infer<typeof PollState>

const Stored = z.object({ version: z.literal(1), polls: z.array(PollState).max(BOARD_LIMITS.boards) })

export const packStates = (polls: PollState[]): string => bytesToHex(pack({ version: 1, polls }))

export const unpackStates = (packed = ''): PollState[] => unpack(Stored, hexToBytes(packed))?.polls ?? []
