import { mkdir, writeFile } from 'node:fs/promises'
import { isIP } from 'node:net'
import { join } from 'node:path'
import { orUndefined } from '@sotto/protocol'
import { StartError } from '../../start-error.ts'
import { type CertificateFiles, readCertificate } from './certificate.ts'

const DAY_MS = 86_400_000
/** Apple's devices refuse a certificate that lives much longer. */
const LIFE_DAYS = 365
const RENEW_DAYS = 30
const [DNS_NAME, IP_ADDRESS] = [2, 7] as const

/** A certificate for these names. A stored one is reused if possible, since people have accepted it. */
export async function selfSigned(folder: string, names: readonly string[]): Promise<CertificateFiles> {
  const files = { cert: join(folder, 'self-signed-cert.pem'), key: join(folder, 'self-signed-key.pem') }
  if (isUsable(files, names)) return files
  const { generate } = await import('selfsigned')
  const altNames = names.map((name) =>
    isIP(name) ? { type: IP_ADDRESS, ip: name } : { type: DNS_NAME, value: name },
  )
  const made = await generate([{ name: 'commonName', value: 'Sotto' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + LIFE_DAYS * DAY_MS),
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  })
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    await writeFile(files.key, made.private, { mode: 0o600 })
    await writeFile(files.cert, made.cert)
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    throw new StartError(
      `The self-signed certificate cannot be kept in ${folder} (${code}). Choose another folder with --state-dir.`,
    )
  }
  return files
}

function isUsable(files: CertificateFiles, names: readonly string[]): boolean {
  const leaf = orUndefined(() => readCertificate(files).leaf)
  if (!leaf || leaf.validToDate.getTime() <= Date.now() + RENEW_DAYS * DAY_MS) return false
  return names.every((name) => orUndefined(() => (isIP(name) ? leaf.checkIP(name) : leaf.checkHost(name))))
}
