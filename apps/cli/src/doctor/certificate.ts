import { once } from 'node:events'
import { isIP } from 'node:net'
import { checkServerIdentity, connect, getCACertificates, setDefaultCACertificates } from 'node:tls'
import { isLoopback } from '@sotto/sfu-mixer'
import { failed, type Finding, ok, skipped, TIMEOUT_MS, warning } from './finding.ts'

const CHECK = 'certificate'
const DAY_MS = 86_400_000
const RENEW_DAYS = 14
const RENEW = 'Renew it, and see that the renewal writes the files that the server or the proxy reads.'

export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '')

/** A self-signed certificate is trusted for the rest of this run, so that the other checks can go on. */
export async function checkCertificate(url: URL): Promise<Finding> {
  const host = hostOf(url)
  if (url.protocol === 'http:') {
    if (host === 'localhost' || isLoopback(host)) return skipped(CHECK, 'None is needed on this machine.')
    const remedy = 'Serve with --cert and --key, with --self-signed on a LAN, or behind a proxy with HTTPS.'
    return failed(CHECK, 'This is plain HTTP, where browsers give no microphone.', remedy)
  }
  const port = Number(url.port || 443)
  const socket = connect({ host, port, servername: isIP(host) ? undefined : host, rejectUnauthorized: false })
  try {
    await once(socket, 'secureConnect', { signal: AbortSignal.timeout(TIMEOUT_MS) })
    const leaf = socket.getPeerX509Certificate()!
    const days = Math.floor((leaf.validToDate.getTime() - Date.now()) / DAY_MS)
    if (days < 0) return failed(CHECK, `It expired on ${leaf.validTo}.`, RENEW)
    if (leaf.validFromDate.getTime() > Date.now())
      return failed(
        CHECK,
        `It is not valid before ${leaf.validFrom}.`,
        "Check this machine's clock, and the server's.",
      )
    if (checkServerIdentity(host, leaf.toLegacyObject()))
      return failed(
        CHECK,
        `It is for ${leaf.subjectAltName ?? 'no name'}, and not for ${host}.`,
        'Use one of those names, or get a certificate for this one.',
      )
    const cause = socket.authorized ? undefined : String(socket.authorizationError)
    if (cause === 'DEPTH_ZERO_SELF_SIGNED_CERT') {
      setDefaultCACertificates([...getCACertificates(), leaf.toString()])
      return warning(
        CHECK,
        `It is self-signed, so browsers warn. Its fingerprint is ${leaf.fingerprint256}.`,
        "That will do on a LAN. On the internet, get one from an authority such as Let's Encrypt.",
      )
    }
    if (cause)
      return failed(
        CHECK,
        `It does not lead to a known authority (${cause}).`,
        'Serve the whole chain, such as fullchain.pem. For an authority of your own, name its file in NODE_EXTRA_CA_CERTS.',
      )
    return days < RENEW_DAYS
      ? warning(CHECK, `It expires in ${days} days.`, RENEW)
      : ok(CHECK, `Valid for ${host}, for ${days} more days.`)
  } catch (error) {
    if (String((error as NodeJS.ErrnoException).code).startsWith('ERR_SSL'))
      return failed(
        CHECK,
        `Port ${port} does not speak HTTPS.`,
        'Start the server with --cert and --key, or give the address of its proxy.',
      )
    return unreachable(url, error)
  } finally {
    socket.destroy()
  }
}

export function unreachable(url: URL, error: unknown): Finding {
  const { code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException
  const port = url.port || (url.protocol === 'https:' ? 443 : 80)
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN')
    return failed(
      'server',
      `The name ${url.hostname} has no address.`,
      'Check its spelling, and its record in DNS.',
    )
  if (code === 'ECONNREFUSED')
    return failed(
      'server',
      `Nothing listens on TCP port ${port} of ${url.hostname}.`,
      'Start the server or its proxy. Without --host, Sotto listens on localhost only.',
    )
  return failed(
    'server',
    `${url.host} did not answer.`,
    `Let TCP port ${port} through the firewall, and through the provider's.`,
  )
}
