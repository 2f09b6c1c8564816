import { SIGNALLING_PATH } from '@sotto/protocol'
import { bytesOf } from './fec-multiplexer.ts'
import { explainRefusal, findMixer } from './mixer-address.ts'
import type { Network, Channel, ChannelEvents } from './network.ts'

/** Opens sockets to an app's mixer. It remembers one that has answered, so coming back needs nothing of the app's host. */
export function socketOpener(): Network['openSocket'] {
  const answered = new Map<string, string>()

  return (appUrl: string, events: ChannelEvents, nodeUrl?: string): Channel => {
    let socket: WebSocket | undefined
    let wanted = true

    function report(cause?: string): void {
      if (wanted) events.closed(cause)
    }

    function connect(mixerUrl: string): void {
      if (!wanted) return
      socket = new WebSocket(new URL(SIGNALLING_PATH, mixerUrl).href.replace(/^http/, 'ws'))
      socket.binaryType = 'arraybuffer'
      socket.onopen = () => nodeUrl ?? answered.set(appUrl, mixerUrl)
      socket.onmessage = ({ data }) => events.received(bytesOf(data))
      socket.onclose = () => {
        if (mixerUrl === appUrl || answered.has(appUrl)) report()
        else void explainRefusal(mixerUrl).then(report)
      }
    }
    Promise.resolve(nodeUrl ?? answered.get(appUrl) ?? findMixer(appUrl))
      .then(connect)
      .catch((error: Error) => report(error.message))

    return {
      send(bytes) {
        if (socket?.readyState === WebSocket.OPEN) socket.send(bytes)
      },
      close() {
        wanted = false
        if (!socket) return
        socket.onmessage = socket.onclose = null
        socket.close()
      },
    }
  }
}
