// A proxy between one client and a server on loopback, with seeded loss, delay and a bandwidth limit. TCP and
// UDP share its queues. It runs on its own thread, so that the caller's work does not affect its timing.
import { createSocket, type Socket } from 'node:dgram'
import { once } from 'node:events'
import { type AddressInfo, connect, createServer } from 'node:net'
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads'
import { type NetworkConditions, TrafficShaper } from './traffic-shaper.ts'

const LOOPBACK = '127.0.0.1'
const SEGMENT_BYTES = 1448
const TCP_HEADER_BYTES = 52
const UDP_HEADER_BYTES = 28

export interface ShapingProxy {
  tcpPort: number
  udpPort: number
  set(conditions: NetworkConditions): void
  /** The bytes so far, with the headers of IP and all above it. TCP's bare acknowledgements are not counted. */
  carried(): Promise<[up: number, down: number]>
  close(): Promise<void>
}

export async function openShapingProxy(
  serverPort: number,
  conditions: NetworkConditions = {},
  seed = 1,
): Promise<ShapingProxy> {
  const worker = new Worker(import.meta.filename, { workerData: { proxy: { serverPort, seed } } })
  const set = (next: NetworkConditions): void => worker.postMessage(next)
  set(conditions)
  const [ports] = (await once(worker, 'message')) as [Pick<ShapingProxy, 'tcpPort' | 'udpPort'>]
  async function carried(): Promise<[number, number]> {
    worker.postMessage('carried')
    return (await once(worker, 'message'))[0] as [number, number]
  }
  return { ...ports, set, carried, close: () => worker.terminate().then(() => {}) }
}

/** Runs in a tab before the app. It sends UDP to a proxy, and drops TCP candidates unless `keepTcp`. */
export function routeThrough({ udpPort, keepTcp }: { udpPort: number; keepTcp?: boolean }): void {
  window.RTCPeerConnection = class extends RTCPeerConnection {
    override setRemoteDescription({ type, sdp = '' }: RTCSessionDescriptionInit): Promise<void> {
      const rerouted = sdp.replace(/(udp \d+ \S+) \d+ typ host/g, `$1 ${udpPort} typ host`)
      return super.setRemoteDescription({
        type,
        sdp: keepTcp ? rerouted : rerouted.replace(/^a=candidate.* tcp .*\r\n/gm, ''),
      })
    }
  }
}

async function proxyTcp(serverPort: number, up: TrafficShaper, down: TrafficShaper): Promise<number> {
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ port: serverPort, host: LOOPBACK, noDelay: true })
    for (const [from, to, shaper] of [
      [client, server, up],
      [server, client, down],
    ] as const) {
      from.on('data', (data: Buffer) => {
        for (let at = 0; at < data.length; at += SEGMENT_BYTES) {
          const segment = data.subarray(at, at + SEGMENT_BYTES)
          shaper.carryReliably(segment.length + TCP_HEADER_BYTES, () => to.write(segment))
        }
      })
      from.on('close', () => shaper.carryReliably(0, () => to.end()))
      from.on('error', () => to.destroy())
    }
  })
  await once(proxy.listen(0, LOOPBACK), 'listening')
  return (proxy.address() as AddressInfo).port
}

async function proxyUdp(serverPort: number, up: TrafficShaper, down: TrafficShaper): Promise<number> {
  const proxy = createSocket({ type: 'udp4', recvBufferSize: 1 << 20 })
  const onward = new Map<string, Socket>()
  proxy.on('message', (packet, { address, port }) => {
    const back = (reply: Buffer): void =>
      down.carry(reply.length + UDP_HEADER_BYTES, () => proxy.send(reply, port, address))
    const socket = onward.get(`${address} ${port}`) ?? createSocket('udp4', back).bind(0, LOOPBACK)
    onward.set(`${address} ${port}`, socket)
    up.carry(packet.length + UDP_HEADER_BYTES, () => socket.send(packet, serverPort, LOOPBACK))
  })
  await once(proxy.bind(0, LOOPBACK), 'listening')
  return proxy.address().port
}

if (!isMainThread && workerData?.proxy) {
  const { serverPort, seed } = workerData.proxy as { serverPort: number; seed: number }
  const shapers = [
    new TrafficShaper('upMbits', 2 * seed),
    new TrafficShaper('downMbits', 2 * seed + 1),
  ] as const
  parentPort!.on('message', (message: NetworkConditions | 'carried') =>
    message === 'carried'
      ? parentPort!.postMessage(shapers.map(({ carriedBytes }) => carriedBytes))
      : shapers.forEach((shaper) => shaper.set(message)),
  )
  parentPort!.postMessage({
    tcpPort: await proxyTcp(serverPort, ...shapers),
    udpPort: await proxyUdp(serverPort, ...shapers),
  })
}
