import { bytesToHex, hexToBytes } from '@noble/curves/utils.js'
import {
  Charter,
  type CharterTerms,
  coHostsAt,
  Endorsement,
  endorsementTranscript,
  isCharterOf,
  type LeaderSignature,
  LIMITS,
  mayLead,
  pack,
  signCharter,
  Signer,
  t,
  unpack,
  UserError,
  verify,
} from '@sotto/protocol'
import { z } from 'zod'
import { deriveStoredKey } from '../crypto/kdf.ts'
import type { GuestRecord, HostRecord } from './records.ts'

const Credentials = z.object({ charter: Charter, endorsement: Endorsement })
type Credentials = z.infer<typeof Credentials>

const HOUR_MS = 3_600_000

/** Decides who may lead by the newest charter seen, so no server can undo a revocation. Signs the host's charters. */
export class LeaderTrust {
  /** A guest has none until their first welcome. */
  credentials: Credentials | undefined
  /** Only the host has this key. */
  readonly meetingKey: Signer | undefined
  /** Whether a charter from another of the host's devices has dropped a co-host. That device may have had old state. */
  revokedElsewhere = false
  readonly #meeting: Uint8Array
  readonly #date: () => number
  readonly #meetingSecret: Uint8Array | undefined

  constructor(meeting: Uint8Array, record: HostRecord | GuestRecord, date: () => number) {
    this.#meeting = meeting
    this.#date = date
    if ('meetingKey' in record) {
      const host = new Signer(hexToBytes(record.identity))
      const coHosts = record.charter.coHosts.map(({ key, expires }) => ({ key: hexToBytes(key), expires }))
      this.#meetingSecret = hexToBytes(record.meetingKey)
      this.meetingKey = new Signer(this.#meetingSecret)
      const endorsed = endorsementTranscript(meeting, host.publicKey)
      this.credentials = {
        charter: signCharter(this.meetingKey, { ...record.charter, settings: record.settings, coHosts }),
        endorsement: {
          key: host.publicKey,
          byHost: host.sign(endorsed),
          byMeeting: this.meetingKey.sign(endorsed),
        },
      }
    } else {
      const stored = unpack(Credentials, hexToBytes(record.credentials ?? ''))
      if (stored) this.acceptCredentials(stored)
    }
  }

  /** The keys of the co-hosts whose certificates have not expired, in the order in which they take over. */
  get coHosts(): string[] {
    return this.credentials ? coHostsAt(this.credentials.charter, this.#date()).map(bytesToHex) : []
  }

  /** The key by which the host is known from one meeting to the next. */
  get hostKey(): string | undefined {
    return this.credentials && bytesToHex(this.credentials.endorsement.key)
  }

  get packed(): string | undefined {
    return this.credentials && bytesToHex(pack(this.credentials))
  }

  get storedCharter(): HostRecord['charter'] {
    const { version, coHosts } = this.credentials!.charter
    return { version, coHosts: coHosts.map(({ key, expires }) => ({ key: bytesToHex(key), expires })) }
  }

  mayLead(key: Uint8Array): boolean {
    return this.credentials !== undefined && mayLead(this.credentials.charter, key, this.#date())
  }

  get hasExpiredCoHost(): boolean {
    return this.coHosts.length < (this.credentials?.charter.coHosts.length ?? 0)
  }

  /** Like `mayLead`, but an expired certificate counts too. */
  isListed(key: Uint8Array): boolean {
    return this.credentials !== undefined && mayLead(this.credentials.charter, key, -1)
  }

  /** Whether someone who may lead has signed this. A guest with no charter yet uses the attached one. */
  isSignedByLeader({ charter, leaderKey, signature }: LeaderSignature, signed: Uint8Array): boolean {
    if (!isCharterOf(this.#meeting, charter)) return false
    this.updateCharter(charter)
    const newest = this.credentials?.charter ?? charter
    return mayLead(newest, leaderKey, this.#date()) && verify(signature, signed, leaderKey)
  }

  /** Only the host derives it. Each charter has its own, so a revoked co-host cannot read later links. */
  entryRulesSecret(charterVersion: number): Uint8Array | undefined {
    return this.#meetingSecret && deriveStoredKey(this.#meetingSecret, 'door secret', charterVersion)
  }

  /** Returns false if they are forged, or are for another meeting. */
  acceptCredentials({ charter, endorsement }: Credentials): boolean {
    const { key, byHost, byMeeting } = endorsement
    const endorsed = endorsementTranscript(this.#meeting, key)
    if (!isCharterOf(this.#meeting, charter)) return false
    if (!verify(byHost, endorsed, key) || !verify(byMeeting, endorsed, charter.meetingKey)) return false
    this.credentials ??= { charter, endorsement }
    this.updateCharter(charter)
    return true
  }

  /** Accepts a charter from anyone, if it is newer and the meeting key has signed it. */
  updateCharter(charter: Charter): void {
    if (!this.credentials || charter.version <= this.credentials.charter.version) return
    if (!isCharterOf(this.#meeting, charter)) return
    const before = this.coHosts
    this.credentials = { ...this.credentials, charter }
    if (this.meetingKey) this.revokedElsewhere ||= before.some((key) => !this.coHosts.includes(key))
  }

  /** Makes someone a co-host. A second certificate for the same key replaces the first. */
  certify(key: string, hours: number): Charter {
    if (!(hours > 0 && hours <= LIMITS.coHostHours))
      throw new UserError(
        'limit',
        t("A co-host's certificate lasts for up to {most} hours.", { most: LIMITS.coHostHours }),
      )
    const others = this.#certificatesWithout(key)
    if (others.length >= LIMITS.coHosts)
      throw new UserError('limit', t('A meeting can have at most {most} co-hosts.', { most: LIMITS.coHosts }))
    const expires = Math.ceil(this.#date() + hours * HOUR_MS)
    return this.#sign([...others, { key: hexToBytes(key), expires }])
  }

  revoke(key: string): Charter {
    return this.#sign(this.#certificatesWithout(key))
  }

  dropExpired(): Charter {
    return this.#sign(this.#certificatesWithout(undefined))
  }

  revokeAll(): Charter {
    return this.#sign([])
  }

  #certificatesWithout(excluded: string | undefined): CharterTerms['coHosts'] {
    const { coHosts } = this.credentials!.charter
    return coHosts.filter(({ key, expires }) => bytesToHex(key) !== excluded && expires > this.#date())
  }

  /** The version is the date, so that it also exceeds versions that the host signed on another device. */
  #sign(coHosts: CharterTerms['coHosts']): Charter {
    if (!this.meetingKey) throw new UserError('state', t('Only the host can appoint or remove a co-host.'))
    const { settings, version: last } = this.credentials!.charter
    const version = Math.max(last + 1, Math.floor(this.#date()))
    const charter = signCharter(this.meetingKey, { settings, version, coHosts })
    this.credentials = { ...this.credentials!, charter }
    return charter
  }
}
