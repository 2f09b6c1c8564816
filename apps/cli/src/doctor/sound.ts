import { lookup } from 'node:dns/promises'
import { isIP } from 'node:net'
import { type IceProtocol, MEDIA_SOCKET_PATH } from '@sotto/protocol'
import { isLoopback, isPublic } from '@sotto/sfu-mixer'
import { hostOf } from './certificate.ts'
import { failed, type Finding, ok, skipped, warning } from './finding.ts'
import { runTestMeeting, type TestResult } from './test-meeting.ts'

const HEARD = 'Two bots heard each other'
const REACH = { loopback: 0, network: 1, internet: 2 }

/** Holds one test meeting over each route that sound can take, all at once. */
export async function checkSound(
  app: URL,
  mixer: URL,
  token: string | undefined,
  turnUrls: string[],
): Promise<Finding[]> {
  const [udp, tcp, socket, ...relayed] = await Promise.all([
    runTestMeeting(app.href, token, { protocol: 'udp' }),
    runTestMeeting(app.href, token, { protocol: 'tcp' }),
    runTestMeeting(app.href, token, { protocol: 'websocket' }),
    ...turnUrls.map(async (url) =>
      turnFinding(url, await runTestMeeting(app.href, token, { protocol: 'udp', turn: url })),
    ),
  ])
  const ending = udp.ending ?? tcp.ending
  if (ending) {
    const remedy =
      ending.reason === 'token'
        ? 'Give it to `sotto doctor` in --token or SOTTO_TOKEN.'
        : "See the server's log, and its limits."
    return [failed('meeting', ending.message, remedy)]
  }
  if (udp.candidates.length === 0)
    return [failed('meeting', 'A meeting did not get as far as its sound.', "See the server's log.")]
  return [
    await checkAddress(mixer, udp),
    routeFinding('udp', udp),
    routeFinding('tcp', tcp),
    socketFinding(socket),
    ...(relayed.length > 0
      ? relayed
      : [
          skipped(
            'TURN',
            'None is set. Guests whose firewall blocks the ports above will use the WebSocket.',
          ),
        ]),
  ]
}

async function checkAddress(mixer: URL, { candidates }: TestResult): Promise<Finding> {
  const CHECK = 'address'
  const announced = [...new Set(candidates.map(({ address }) => address))]
  const reached = (await lookup(hostOf(mixer), { all: true, order: 'ipv4first' })).map(
    ({ address }) => address,
  )
  const ips = announced.filter((address) => isIP(address))
  const says = `Sound goes to ${announced.join(' and ')}`
  if (ips.length === 0)
    return warning(
      CHECK,
      `${says}, which the server could not look up. Firefox takes no name.`,
      'Give --announce an address.',
    )
  const remedy = `Start the server with --announce ${reached[0]}. Behind a proxy it also needs --media-host 0.0.0.0.`
  if (Math.max(...ips.map(reachOf)) < Math.min(...reached.map(reachOf)))
    return failed(CHECK, `${says}, which guests who come by ${mixer.hostname} cannot reach.`, remedy)
  if (!ips.some((ip) => reached.includes(ip)) && reached.every(isPublic))
    return warning(
      CHECK,
      `${says}, but ${mixer.hostname} is ${reached.join(' and ')}.`,
      `That is right if a proxy has a machine of its own. If not: ${remedy}`,
    )
  return ok(CHECK, `${says}.`)
}

const reachOf = (ip: string): number =>
  isPublic(ip) ? REACH.internet : isLoopback(ip) ? REACH.loopback : REACH.network

function routeFinding(protocol: IceProtocol, { heard, candidates }: TestResult): Finding {
  const name = protocol.toUpperCase()
  const port = candidates.find((one) => one.protocol === protocol)?.port
  if (heard) return ok(name, `${HEARD} by port ${port}.`)
  const remedy = `Let ${name} port ${port} through the firewall, the provider's and any NAT. Check --announce, and --media-host behind a proxy.`
  return failed(name, `No sound came by port ${port}.`, remedy)
}

function socketFinding({ heard }: TestResult): Finding {
  if (heard) return ok('fallback', `${HEARD} over a WebSocket, with no WebRTC.`)
  return failed(
    'fallback',
    'No sound came over a WebSocket, which guests need where WebRTC is blocked.',
    `Have the proxy pass on WebSockets at ${MEDIA_SOCKET_PATH} too, with their Sec-WebSocket-Protocol header.`,
  )
}

const TURN_REMEDIES: Record<string, string> = {
  'error 401': "Check that coturn's static-auth-secret is --turn-secret, and that the two clocks agree.",
  'error 403': "Set coturn's allowed-peer-ip to the announced address.",
}

function turnFinding(url: string, { heard, failure }: TestResult): Finding {
  if (heard) return ok('TURN', `${HEARD} through ${url}.`)
  return failed(
    'TURN',
    `No sound came through ${url}${failure ? ` (${failure})` : ''}.`,
    TURN_REMEDIES[failure ?? ''] ??
      'Check that coturn runs, and that its port is open. For turns: it needs a certificate for that name, and a key that it may read. Behind a NAT it needs external-ip.',
  )
}
