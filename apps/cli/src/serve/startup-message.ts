import { isLoopback, readCertificate, type Server, type ServerOptions } from '@sotto/sfu-mixer'
import { renderANSI } from 'uqr'

/** Prints where the server can be reached. It is one write, because scripts wait for how it begins. */
export function printStartupMessage(server: Server, settings: ServerOptions, selfSigned: boolean): void {
  const { url, announced, mediaPorts, metricsUrl, mostPeople, mostWithAnotherWorker } = server
  const lines = [`Sotto is ready. Open ${url}`]
  if (!announced.every(isLoopback)) {
    const range = (kind: 'port' | 'tcpPort'): string => mediaPorts.map((ports) => ports[kind]).join(', ')
    lines.push(
      `Sound goes to ${announced.join(' and ')}. Let UDP ${range('port')} and TCP ${range('tcpPort')} through the firewall.`,
    )
  }
  const { host = 'localhost', tls, trustedProxies } = settings
  if (!tls && !trustedProxies?.length && host !== 'localhost' && !isLoopback(host))
    lines.push(
      'Over plain HTTP, browsers on other machines give no microphone. Use --cert and --key, --self-signed, or a proxy with HTTPS.',
    )
  const more = `, or ${mostWithAnotherWorker} with --media-workers ${mediaPorts.length + 1}`
  lines.push(
    `This machine can carry about ${mostPeople} people at once${mostWithAnotherWorker > mostPeople ? more : ''}.`,
  )
  if (metricsUrl) lines.push(`Metrics are at ${metricsUrl}`)
  if (selfSigned) lines.push(...selfSignedInstructions(server, tls!))
  console.log(lines.join('\n'))
}

function selfSignedInstructions(
  { url, announced: [first] }: Server,
  tls: NonNullable<ServerOptions['tls']>,
): string[] {
  const address = Object.assign(new URL(url), { hostname: first!.includes(':') ? `[${first}]` : first }).href
  return [
    '',
    renderANSI(address, { border: 2 }),
    `Everyone opens ${address}, the host too, so that invite links work for the others.`,
    'Each browser warns once about the certificate. Its SHA-256 fingerprint must be:',
    readCertificate(tls).leaf.fingerprint256,
    `A bot trusts it with NODE_EXTRA_CA_CERTS=${tls.cert}`,
  ]
}
