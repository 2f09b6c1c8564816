import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import type { NatsServer } from '../processes/nats.ts'

export interface NatsProxy extends Disposable {
  url: string
  /** While this is set, bytes vanish and no connection closes, as when a network switch has failed. */
  cut: boolean
}

/** A TCP proxy between one node and NATS, which a test can cut. */
export async function openNatsProxy({ port }: NatsServer): Promise<NatsProxy> {
  const sockets = new Set<Socket>()
  const listener = createServer((near) => {
    const far = connect(port, '127.0.0.1')
    let broken = false
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from.setNoDelay())
      // A stream that has lost bytes cannot continue, so it is closed once the cut is over.
      from.on('data', (bytes) => {
        broken ||= proxy.cut
        if (!broken) to.write(bytes)
        else if (!proxy.cut) from.destroy()
      })
      from.on('close', () => to.destroy()).on('error', () => {})
    }
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  const proxy: NatsProxy = {
    url: `nats://127.0.0.1:${(listener.address() as AddressInfo).port}`,
    cut: false,
    [Symbol.dispose]() {
      listener.close()
      for (const socket of sockets) socket.destroy()
    },
  }
  return proxy
}
