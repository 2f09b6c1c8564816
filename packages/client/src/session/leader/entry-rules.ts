// Each snapshot holds the invite links and entry rules, encrypted for those who may lead. Members can carry
// them to the next leader, but cannot read them, and so do not learn a link that has replaced theirs.
import { bytesToHex, hexToBytes } from '@noble/curves/utils.js'
import { ENTRY_RULES_BYTES, EntryRules, type Snapshot } from '@sotto/protocol'
import { deriveKey } from '../../crypto/kdf.ts'
import { SealingKey } from '../../crypto/sealing-key.ts'
import type { LeaderState } from '../leader-state.ts'
import { ROOM_SECRET_BYTES } from '../sealed-rooms.ts'
import type { LeaderOptions } from './leader-options.ts'

/** The secret as the leader's state holds it. The host derives it, and a co-host has it from that state. */
export function storedEntryRulesKey({ trust, initialState }: LeaderOptions): LeaderState['doorKey'] {
  const { version } = trust.credentials!.charter
  const secret = trust.entryRulesSecret(version)
  return secret ? { version, secret: bytesToHex(secret) } : initialState.doorKey
}

function secretFor({ trust, initialState }: LeaderOptions, version: number): Uint8Array | undefined {
  const { doorKey } = initialState
  return (
    trust.entryRulesSecret(version) ?? (doorKey?.version === version ? hexToBytes(doorKey.secret) : undefined)
  )
}

function keyFor(options: LeaderOptions, version: number): SealingKey | undefined {
  const secret = secretFor(options, version)
  return secret && new SealingKey(secret, 'entry rules key')
}

/** The root of a snapshot's room secrets. It follows from the same secret, so that a later leader can read the rooms. */
export function roomsRootOf(
  options: LeaderOptions,
  session: Uint8Array,
  { entryRules, counter }: Pick<Snapshot, 'entryRules' | 'counter'>,
): Uint8Array | undefined {
  const secret = entryRules && secretFor(options, entryRules.version)
  return secret && deriveKey(secret, 'rooms root', session, counter).subarray(0, ROOM_SECRET_BYTES)
}

/** Returns undefined if the only secret at hand is one that a revoked or expired co-host may also hold. */
export function sealEntryRules(options: LeaderOptions, rules: EntryRules): Snapshot['entryRules'] {
  if (options.trust.hasExpiredCoHost) return undefined
  const { version } = options.trust.credentials!.charter
  const body = keyFor(options, version)?.seal(rules, ENTRY_RULES_BYTES)
  return body && { version, body }
}

export function openEntryRules(options: LeaderOptions, { entryRules }: Snapshot): EntryRules | undefined {
  return entryRules && keyFor(options, entryRules.version)?.open(EntryRules, entryRules.body)
}
