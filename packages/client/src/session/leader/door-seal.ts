import { ENTRY_RULES_BYTES, type EntryRules, type Snapshot } from '@sotto/protocol'
import type { Authority } from '../authority.ts'
import { bytesToHex, hexToBytes, SealingKey } from '../crypto.ts'
import type { Ledger } from '../ledger.ts'
import type { Admissions } from './admissions.ts'

/** Seals the link and the door's switches for those who may lead, so that members can carry them and not read them. */
export class DoorSeal {
  readonly #authority: Authority
  readonly #kept: Ledger['doorKey']

  constructor(authority: Authority, kept: Ledger['doorKey']) {
    this.#authority = authority
    this.#kept = kept
  }

  /** What co-hosts are told. */
  get record(): Ledger['doorKey'] {
    const { version } = this.#authority.credentials!.charter
    const secret = this.#authority.doorSecret(version)
    return secret ? { version, secret: bytesToHex(secret) } : this.#kept
  }

  keyFor(version: number): SealingKey | undefined {
    const kept = this.#kept?.version === version ? hexToBytes(this.#kept.secret) : undefined
    const secret = this.#authority.doorSecret(version) ?? kept
    return secret && new SealingKey(secret, 'door key')
  }

  /** Nothing while the only secret at hand may be held by someone whose certificate was revoked, or has run out. */
  seal(
    { door: { links }, waitingRoom, muteOnEntry, audienceOnEntry, locked }: Admissions,
    away: number,
  ): Snapshot['door'] {
    const { version } = this.#authority.credentials!.charter
    const switches = { waitingRoom, muteOnEntry, audienceOnEntry, locked }
    const state: EntryRules = {
      ...switches,
      away,
      replaced: links.replaced,
      secrets: links.secrets.map(hexToBytes),
    }
    if (this.#authority.hasLapsed) return undefined
    const body = this.keyFor(version)?.seal(state, ENTRY_RULES_BYTES)
    return body && { version, body }
  }
}
