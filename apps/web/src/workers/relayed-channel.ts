// Some browsers cannot transfer a data channel to a worker. The page then relays its messages through a port.
import type { DataChannel } from '@sotto/client/media'
import { orUndefined } from '@sotto/protocol'

type State = Pick<DataChannel, 'readyState' | 'bufferedAmount'>

/** Runs in the page, and returns the port for the worker. */
export function relayChannel(channel: RTCDataChannel): MessagePort {
  const { port1: port, port2: remote } = new MessageChannel()
  const report = (): void => {
    const { readyState, bufferedAmount } = channel
    port.postMessage({ readyState, bufferedAmount } satisfies State)
  }
  channel.binaryType = 'arraybuffer'
  channel.onopen = channel.onclose = channel.onbufferedamountlow = report
  channel.onmessage = ({ data }) => data instanceof ArrayBuffer && port.postMessage(data, [data])
  port.onmessage = ({ data }: MessageEvent<Uint8Array<ArrayBuffer>>) => {
    if (channel.readyState === 'open') orUndefined(() => channel.send(data))
    report()
  }
  return remote
}

/** Runs in the worker. */
export class RelayedChannel implements DataChannel {
  readyState: RTCDataChannelState = 'connecting'
  bufferedAmount = 0
  binaryType: BinaryType = 'arraybuffer'
  onmessage: DataChannel['onmessage'] = null
  readonly #port: MessagePort

  constructor(port: MessagePort) {
    this.#port = port
    port.onmessage = (event: MessageEvent<ArrayBuffer | State>) => {
      if (event.data instanceof ArrayBuffer) this.onmessage?.(event)
      else Object.assign(this, event.data)
      if (this.readyState === 'closed') port.close()
    }
  }

  send(bytes: Uint8Array<ArrayBuffer>): void {
    // Counted here too, so that frames do not pile up while the page is blocked.
    this.bufferedAmount += bytes.length
    this.#port.postMessage(bytes)
  }
}
