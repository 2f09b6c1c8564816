import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { SOCKET_BUFFER_BYTES } from '@sotto/protocol'

/** How much of the buffer that the sound's socket asks for this system grants. Most cap it without an error. */
export async function grantedBufferBytes(): Promise<number> {
  const socket = createSocket('udp4').bind(0, '127.0.0.1')
  await once(socket, 'listening')
  try {
    socket.setRecvBufferSize(SOCKET_BUFFER_BYTES)
    // Linux reports twice what it grants, for its own bookkeeping.
    return socket.getRecvBufferSize() / (process.platform === 'linux' ? 2 : 1)
  } finally {
    socket.close()
  }
}
