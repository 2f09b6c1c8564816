// A bot's WebRTC works well only over plain UDP. For any other route it sends to a loopback port, which passes packets on.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import type { PacketLink } from './packet-link.ts'

export const LOOPBACK = '127.0.0.1'

export interface Tunnel extends Disposable {
  port: number
}

/** Serves one peer connection. */
export async function openTunnel(
  openLink: (received: (packet: Buffer) => void) => PacketLink,
): Promise<Tunnel> {
  const local = createSocket('udp4').bind(0, LOOPBACK)
  await once(local, 'listening')
  let sender: number | undefined
  const link = openLink((packet) => sender && local.send(packet, sender, LOOPBACK, () => {}))
  local.on('message', (packet, { port }) => {
    sender = port
    link.send(packet)
  })
  return {
    port: local.address().port,
    [Symbol.dispose]() {
      link.close()
      local.close()
    },
  }
}
