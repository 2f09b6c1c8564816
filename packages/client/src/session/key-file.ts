import { bytesToHex, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import { scryptAsync } from '@noble/hashes/scrypt.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base64 } from '@scure/base'
import { LIMITS, orUndefined, PollDrafts, t } from '@sotto/protocol'
import { z } from 'zod'
import { aead } from '../crypto/sealing-key.ts'
import { hexString } from './leader-state.ts'
import { HostRecord, Identity, withoutFeatureState } from './records.ts'

const FORMAT = 'sotto-host-keys'
const VERSION = 1
/** These take 128 MiB. The file's version fixes them, so that a crafted file cannot ask for more. */
const SCRYPT = { N: 2 ** 17, r: 8, p: 1, dkLen: 32 }
export const PASSPHRASE_LENGTH = { least: 12, most: 1000 } as const

export const HostKeys = z.object({
  identity: Identity,
  meetings: z.array(HostRecord),
  /** By each meeting's id, in hex. */
  drafts: z.record(z.string(), PollDrafts).optional(),
})
export type HostKeys = z.infer<typeof HostKeys>

const Envelope = z.object({ salt: hexString(16), sealed: z.string(), checksum: hexString(8) })

const PROBLEMS = {
  'too-large': () => t('A key file has at most {most} MiB.', { most: LIMITS.keyFileBytes / 2 ** 20 }),
  'not-keys': () => t('This is not a Sotto key file.'),
  newer: () => t('This key file was made by a newer version of Sotto.'),
  damaged: () => t('This key file is damaged: part of it was changed or cut off. Use another copy.'),
  passphrase: () => t('This passphrase does not open the key file.'),
  'weak-passphrase': () =>
    t('A passphrase has {least} to {most} characters. Four or five random words make a good one.', {
      least: PASSPHRASE_LENGTH.least,
      most: String(PASSPHRASE_LENGTH.most),
    }),
} as const

/** Why a key file could not be written or read, in words for the user. */
export class KeyFileError extends Error {
  readonly problem: keyof typeof PROBLEMS

  constructor(problem: keyof typeof PROBLEMS) {
    super(PROBLEMS[problem]())
    this.name = 'KeyFileError'
    this.problem = problem
  }
}

/** Distinguishes a damaged file from a wrong passphrase. It is no protection against tampering. */
const checksumOf = (salt: Uint8Array, sealed: Uint8Array): string =>
  bytesToHex(sha256(concatBytes(salt, sealed)).subarray(0, 8))

/** The passphrase is normalised, because keyboards differ in how they encode an accent. */
const keyFrom = (passphrase: string, salt: Uint8Array): Promise<Uint8Array> =>
  scryptAsync(passphrase.normalize('NFKC'), salt, SCRYPT)

export async function sealKeyFile(keys: HostKeys, passphrase: string): Promise<string> {
  const { least, most } = PASSPHRASE_LENGTH
  if (passphrase.trim().length < least || passphrase.length > most) throw new KeyFileError('weak-passphrase')
  const salt = randomBytes(16)
  const content = JSON.stringify({ ...keys, meetings: keys.meetings.map(withoutFeatureState) })
  const sealed = aead(await keyFrom(passphrase, salt)).encrypt(utf8ToBytes(content))
  const file = {
    format: FORMAT,
    version: VERSION,
    salt: bytesToHex(salt),
    checksum: checksumOf(salt, sealed),
    sealed: base64.encode(sealed),
  }
  const text = `${JSON.stringify(file, null, 2)}\n`
  if (text.length > LIMITS.keyFileBytes) throw new KeyFileError('too-large')
  return text
}

/** Checks all that can be checked without the passphrase. */
export function readKeyFile(text: string): { salt: Uint8Array; sealed: Uint8Array } {
  if (text.length > LIMITS.keyFileBytes) throw new KeyFileError('too-large')
  const file = orUndefined(() => JSON.parse(text.trim()) as unknown)
  const header = z.object({ format: z.literal(FORMAT), version: z.int() }).safeParse(file).data
  if (!header) throw new KeyFileError(text.includes(FORMAT) ? 'damaged' : 'not-keys')
  if (header.version !== VERSION) throw new KeyFileError(header.version > VERSION ? 'newer' : 'damaged')
  const envelope = Envelope.safeParse(file).data
  const sealed = envelope && orUndefined(() => base64.decode(envelope.sealed))
  if (!sealed || checksumOf(hexToBytes(envelope.salt), sealed) !== envelope.checksum)
    throw new KeyFileError('damaged')
  return { salt: hexToBytes(envelope.salt), sealed }
}

export async function openKeyFile(text: string, passphrase: string): Promise<HostKeys> {
  const { salt, sealed } = readKeyFile(text)
  if (passphrase.length > PASSPHRASE_LENGTH.most) throw new KeyFileError('weak-passphrase')
  const key = await keyFrom(passphrase, salt)
  const content = orUndefined(() => aead(key).decrypt(sealed))
  if (!content) throw new KeyFileError('passphrase')
  const keys = HostKeys.safeParse(orUndefined(() => JSON.parse(new TextDecoder().decode(content)))).data
  if (!keys) throw new KeyFileError('damaged')
  return keys
}
