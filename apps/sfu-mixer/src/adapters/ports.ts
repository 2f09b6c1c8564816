import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { type AddressInfo, createServer, isIPv6 } from 'node:net'

/** Far enough that servers on neighbouring ports do not meet. */
const TCP_OFFSET = 10_000

/** The app has the TCP port of the same number, so sound over TCP needs another. */
export function usualTcpPort(port: number): number {
  return port + TCP_OFFSET <= 0xffff ? port + TCP_OFFSET : port - TCP_OFFSET
}

/** Gives the port if it is free, and for 0 any that is. */
export async function freeTcpPort(host: string, port: number): Promise<number | undefined> {
  const listener = createServer()
  try {
    await once(listener.listen({ host, port }), 'listening')
    return (listener.address() as AddressInfo).port
  } catch {
    return undefined
  } finally {
    await new Promise((resolve) => listener.close(resolve))
  }
}

export async function freeUdpPort(address: string, port: number): Promise<number | undefined> {
  if (port > 0xffff) return undefined
  const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4')
  try {
    await once(socket.bind({ address, port }), 'listening')
    return socket.address().port
  } catch {
    return undefined
  } finally {
    await socket[Symbol.asyncDispose]()
  }
}
