import { bytesToHex, hexToBytes } from '@noble/curves/utils.js'
import { ENTRY_RULES_BYTES, type EntryRules, type Snapshot } from '@sotto/protocol'
import { SealingKey } from '../../crypto/sealing-key.ts'
import type { LeaderState } from '../leader-state.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import type { AdmissionControl } from './admission-control.ts'

/**
 * Encrypts the invite links and entry rules in each snapshot for those who may lead. Members can then carry
 * them to the next leader, but cannot read them, and so do not learn a link that has replaced theirs.
 */
export class EntryRulesCipher {
  readonly #trust: LeaderTrust
  readonly #stored: LeaderState['doorKey']

  constructor(trust: LeaderTrust, stored: LeaderState['doorKey']) {
    this.#trust = trust
    this.#stored = stored
  }

  /** The secret as the leader's state holds it, from where co-hosts get it. */
  get storedKey(): LeaderState['doorKey'] {
    const { version } = this.#trust.credentials!.charter
    const secret = this.#trust.entryRulesSecret(version)
    return secret ? { version, secret: bytesToHex(secret) } : this.#stored
  }

  keyFor(version: number): SealingKey | undefined {
    const stored = this.#stored?.version === version ? hexToBytes(this.#stored.secret) : undefined
    const secret = this.#trust.entryRulesSecret(version) ?? stored
    return secret && new SealingKey(secret, 'door key')
  }

  /** Returns undefined if the only secret at hand is one that a revoked or expired co-host may also hold. */
  seal({ links, rules }: AdmissionControl, away: number): Snapshot['entryRules'] {
    const { version } = this.#trust.credentials!.charter
    const content: EntryRules = {
      ...rules,
      away,
      replaced: links.replaced,
      secrets: links.secrets.map(hexToBytes),
    }
    if (this.#trust.hasExpiredCoHost) return undefined
    const body = this.keyFor(version)?.seal(content, ENTRY_RULES_BYTES)
    return body && { version, body }
  }
}
