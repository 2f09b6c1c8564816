import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { type AddressInfo, createServer, isIPv6 } from 'node:net'
import type { Logger } from 'pino'
import type { ServerOptions } from '../../options.ts'
import { notLocalAddress, StartError } from '../../start-error.ts'
import { isPublic, type MediaAddresses } from './addresses.ts'

/** Large enough that servers on neighbouring ports do not collide. */
const TCP_OFFSET = 10_000
const FIRST_USER_PORT = 1024

export interface Ports {
  port: number
  tcpPort: number
}

/** Browsers send sound to no port below 1024, except 80 and 443 at a public address. */
function browsersReach(port: number, { announced }: MediaAddresses): boolean {
  return port >= FIRST_USER_PORT || ([80, 443].includes(port) && announced.some(isPublic))
}

/** The UDP port of the first worker, given the one on which the app is served. */
export const udpPortFor = (appPort: number, addresses: MediaAddresses): number =>
  browsersReach(appPort, addresses) ? appPort : appPort + TCP_OFFSET

/** Finds the ports for each mediasoup worker. `port` is the one on which the app is served. */
export async function mediaPorts(
  addresses: MediaAddresses,
  port: number,
  options: ServerOptions,
  log: Logger,
): Promise<Ports[]> {
  const ip = addresses.listen[0]!
  if (options.tcpPort && !browsersReach(options.tcpPort, addresses))
    throw new StartError(
      `Browsers send no sound to TCP port ${options.tcpPort} at this address. Give --tcp-port a number from ${FIRST_USER_PORT} up.`,
    )
  const wanted = options.tcpPort ?? (options.port === 0 ? 0 : usualTcpPort(port))
  const tcpPort =
    (await freePort('tcp', ip, wanted)) ?? (options.tcpPort ? undefined : await freePort('tcp', ip, 0))
  if (!tcpPort && !(await freePort('tcp', ip, 0))) throw notLocalAddress(ip)
  if (!tcpPort) throw new StartError(`TCP port ${wanted} is not free. Choose another with --tcp-port.`)
  if (wanted && tcpPort !== wanted)
    log.warn({ wanted, tcpPort }, 'the usual port for sound over TCP was not free')
  const ports = [{ port: udpPortFor(port, addresses), tcpPort }]
  while (ports.length < (options.mediaWorkers ?? 1))
    ports.push(await portsAfter(ip, ports.at(-1)!, options.port === 0))
  return ports
}

const portAfter = (port: number): number => port + 1 + (port < FIRST_USER_PORT ? TCP_OFFSET : 0)

async function portsAfter(ip: string, last: Ports, any: boolean): Promise<Ports> {
  const wanted = any
    ? { port: 0, tcpPort: 0 }
    : { port: portAfter(last.port), tcpPort: portAfter(last.tcpPort) }
  const [port, tcpPort] = [await freePort('udp', ip, wanted.port), await freePort('tcp', ip, wanted.tcpPort)]
  if (port && tcpPort) return { port, tcpPort }
  const taken = port ? `TCP port ${wanted.tcpPort}` : `UDP port ${wanted.port}`
  throw new StartError(
    `${taken} is not free. Each of --media-workers takes the next UDP port and the next TCP port.`,
  )
}

/** The app has the TCP port of the same number, so sound over TCP needs another. */
function usualTcpPort(port: number): number {
  return port + TCP_OFFSET <= 0xffff ? port + TCP_OFFSET : port - TCP_OFFSET
}

/** Binds the port and releases it again. Returns its number, or undefined if it could not be bound. */
async function freePort(kind: 'tcp' | 'udp', ip: string, port: number): Promise<number | undefined> {
  if (port > 0xffff) return undefined
  const socket =
    kind === 'tcp'
      ? createServer().listen(port, ip)
      : createSocket(isIPv6(ip) ? 'udp6' : 'udp4').bind(port, ip)
  const bound = await once(socket, 'listening').then(
    () => (socket.address() as AddressInfo).port,
    () => undefined,
  )
  await new Promise<void>((resolve) => socket.close(() => resolve()))
  return bound
}
