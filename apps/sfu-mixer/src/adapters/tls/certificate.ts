import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { createSecureContext } from 'node:tls'
import { orUndefined } from '@sotto/protocol'
import { StartError } from '../../start-error.ts'

const MAX_FILE_BYTES = 1024 * 1024

export interface CertificateFiles {
  cert: string
  key: string
}

export interface Certificate {
  pem: { cert: Buffer; key: Buffer }
  leaf: X509Certificate
}

/** Throws a `StartError` unless the two files can serve TLS together. */
export function readCertificate(files: CertificateFiles): Certificate {
  const pem = { cert: read(files.cert, 'certificate'), key: read(files.key, 'key') }
  const [leaf, key] = [leafIn(pem.cert, files.cert), keyIn(pem.key, files.key)]
  if (!leaf.checkPrivateKey(key))
    throw new StartError(
      `The key in ${files.key} does not belong to the first certificate in ${files.cert}. Give the pair that was issued together, with the server's own certificate first.`,
    )
  try {
    createSecureContext(pem)
  } catch (error) {
    throw new StartError(
      `TLS cannot use ${files.cert}: ${(error as Error).message}. Get a new certificate, as PEM.`,
    )
  }
  return { pem, leaf }
}

function read(path: string, what: string): Buffer {
  try {
    const stats = statSync(path)
    if (stats.isFile() && stats.size <= MAX_FILE_BYTES) return readFileSync(path)
  } catch (error) {
    const denied = (error as NodeJS.ErrnoException).code === 'EACCES'
    const advice = denied ? "The server's user may not read it: give that user a copy." : 'Check the path.'
    throw new StartError(`The ${what} ${path} cannot be read. ${advice}`)
  }
  throw new StartError(`The ${what} ${path} is not a file of at most 1 MiB. Name the PEM file itself.`)
}

function leafIn(pem: Buffer, path: string): X509Certificate {
  const leaf = orUndefined(() => new X509Certificate(pem))
  if (leaf) return leaf
  const advice = pem.includes('PRIVATE KEY')
    ? 'It holds a key: are --cert and --key swapped?'
    : 'Give a PEM file, such as fullchain.pem.'
  throw new StartError(`${path} holds no certificate. ${advice}`)
}

function keyIn(pem: Buffer, path: string): KeyObject {
  if (pem.includes('ENCRYPTED'))
    throw new StartError(
      `The key in ${path} has a passphrase. Make a copy without one: openssl pkey -in ${path} -out plain.pem`,
    )
  const key = orUndefined(() => createPrivateKey(pem))
  if (key) return key
  throw new StartError(`${path} holds no private key. Give a PEM file, such as privkey.pem.`)
}
