import { unwatchFile, watchFile } from 'node:fs'
import { createServer as createPlainServer, type RequestListener } from 'node:http'
import { createServer, type Server } from 'node:https'
import type { Socket } from 'node:net'
import type { Logger } from 'pino'
import { type Certificate, type CertificateFiles, readCertificate } from './certificate.ts'

/** Polling also notices when certbot or Kubernetes swaps a symbolic link. */
const POLL_MS = 1000
/** A renewal writes two files, which do not match until both have been written. */
const SETTLE_MS = 500
const FIRST_BYTE_MS = 15_000
const TLS_HANDSHAKE = 0x16

/** Serves HTTPS, and reloads the certificate when its files change. Open connections keep the old one. */
export class TlsTerminator {
  certificate: Certificate
  readonly #files: CertificateFiles
  readonly #log: Logger
  readonly #sockets = new Set<Socket>()
  #server: Server | undefined
  #timer: NodeJS.Timeout | undefined

  constructor(files: CertificateFiles, log: Logger) {
    this.#files = files
    this.#log = log
    this.certificate = readCertificate(files)
    this.#logCertificate()
  }

  /** A client that speaks plain HTTP to this server is redirected to HTTPS. */
  createServer(handler: RequestListener): Server {
    const server = (this.#server = createServer(this.certificate.pem, handler))
    const plain = createPlainServer(redirect)
    const [beginTls] = server.listeners('connection') as [(socket: Socket) => void]
    server.removeListener('connection', beginTls).on('connection', (socket: Socket) => {
      this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)))
      const timeout = setTimeout(() => socket.destroy(), FIRST_BYTE_MS).unref()
      socket.on('error', () => socket.destroy())
      socket.once('readable', () => {
        const first = socket.read() as Buffer | null
        if (!first) return void socket.destroy()
        socket.unshift(first)
        if (first[0] !== TLS_HANDSHAKE) return void plain.emit('connection', socket)
        clearTimeout(timeout)
        beginTls.call(server, socket)
      })
    })
    for (const path of Object.values(this.#files)) watchFile(path, { interval: POLL_MS }, this.#changed)
    return server
  }

  close(): void {
    clearTimeout(this.#timer)
    for (const path of Object.values(this.#files)) unwatchFile(path, this.#changed)
    // A socket that has not begun its handshake would keep the server from closing.
    for (const socket of this.#sockets) if (socket.bytesWritten === 0) socket.destroy()
  }

  readonly #changed = (): void => {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#reload(), SETTLE_MS)
  }

  #reload(): void {
    try {
      this.certificate = readCertificate(this.#files)
    } catch (error) {
      return this.#log.error(
        { problem: (error as Error).message },
        'the new certificate is not usable, and the old one stays',
      )
    }
    this.#server?.setSecureContext(this.certificate.pem)
    this.#logCertificate()
  }

  #logCertificate(): void {
    const { validToDate: validTo, fingerprint256: fingerprint } = this.certificate.leaf
    if (validTo.getTime() > Date.now()) this.#log.info({ validTo, fingerprint }, 'certificate loaded')
    else
      this.#log.error(
        { validTo },
        'the certificate has expired, and browsers will refuse it until it is renewed',
      )
  }
}

const redirect: RequestListener = ({ headers, url }, response) => {
  const location = URL.parse(`https://${headers.host}${url}`)?.href
  response.writeHead(location ? 307 : 400, {
    connection: 'close',
    'content-type': 'text/plain',
    ...(location && { location }),
  })
  response.end('This server speaks HTTPS. Begin the address with https://\n')
}
