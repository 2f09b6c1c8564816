import { bytesToHex, hexToBytes } from '@noble/curves/utils.js'
import { ENTRY_RULES_BYTES, type EntryRules, type Snapshot } from '@sotto/protocol'
import type { LeaderTrust } from '../leader-trust.ts'
import { SealingKey } from '../../crypto/sealing-key.ts'
import type { LeaderState } from '../leader-state.ts'
import type { AdmissionControl } from './admission-control.ts'

/** Seals the link and the door's switches for those who may lead, so that members can carry them and not read them. */
export class EntryRulesCipher {
  readonly #trust: LeaderTrust
  readonly #kept: LeaderState['doorKey']

  constructor(trust: LeaderTrust, kept: LeaderState['doorKey']) {
    this.#trust = trust
    this.#kept = kept
  }

  /** What co-hosts are told. */
  get storedKey(): LeaderState['doorKey'] {
    const { version } = this.#trust.credentials!.charter
    const secret = this.#trust.entryRulesSecret(version)
    return secret ? { version, secret: bytesToHex(secret) } : this.#kept
  }

  keyFor(version: number): SealingKey | undefined {
    const kept = this.#kept?.version === version ? hexToBytes(this.#kept.secret) : undefined
    const secret = this.#trust.entryRulesSecret(version) ?? kept
    return secret && new SealingKey(secret, 'door key')
  }

  /** Nothing while the only secret at hand may be held by someone whose certificate was revoked, or has run out. */
  seal({ links, rules }: AdmissionControl, away: number): Snapshot['entryRules'] {
    const { version } = this.#trust.credentials!.charter
    const state: EntryRules = {
      ...rules,
      away,
      replaced: links.replaced,
      secrets: links.secrets.map(hexToBytes),
    }
    if (this.#trust.hasExpiredCoHost) return undefined
    const body = this.keyFor(version)?.seal(state, ENTRY_RULES_BYTES)
    return body && { version, body }
  }
}
