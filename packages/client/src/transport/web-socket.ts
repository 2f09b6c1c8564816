import { SIGNALLING_PATH } from '@sotto/protocol'
import { bytesOf } from './fec-multiplexer.ts'
import { explainRefusal, findMixer } from './mixer-address.ts'
import type { Network } from './network.ts'

export const socketUrl = (path: string, mixerUrl: string): string =>
  new URL(path, mixerUrl).href.replace(/^http/, 'ws')

/** Opens WebSockets to an app's mixer. It remembers the mixer's URL, so reconnecting needs no lookup. */
export function socketOpener(): Network['openSocket'] {
  const knownMixers = new Map<string, string>()

  return (appUrl, events, nodeUrl) => {
    let socket: WebSocket | undefined
    let wanted = true

    function report(cause?: string): void {
      if (wanted) events.closed(cause)
    }

    function connect(mixerUrl: string): void {
      if (!wanted) return
      socket = new WebSocket(socketUrl(SIGNALLING_PATH, mixerUrl))
      socket.binaryType = 'arraybuffer'
      socket.onopen = () => nodeUrl ?? knownMixers.set(appUrl, mixerUrl)
      socket.onmessage = ({ data }) => events.received(bytesOf(data))
      socket.onclose = () => {
        if (mixerUrl === appUrl || knownMixers.has(appUrl)) report()
        else void explainRefusal(mixerUrl).then(report)
      }
    }
    Promise.resolve(nodeUrl ?? knownMixers.get(appUrl) ?? findMixer(appUrl))
      .then(connect)
      .catch((error: Error) => report(error.message))

    return {
      get mixerUrl() {
        return nodeUrl ?? knownMixers.get(appUrl)
      },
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
