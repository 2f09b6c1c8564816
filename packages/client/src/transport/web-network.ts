import { AUDIO_CHANNEL, type MediaAnswer, orUndefined } from '@sotto/protocol'
import { FecMultiplexer, type LaneMultiplexer } from './fec-multiplexer.ts'
import type { MediaChannel, MediaChannelEvents, MediaSocketAddress, Network } from './network.ts'
import { answerTo, fingerprintIn } from './sdp.ts'
import { socketOpener } from './web-socket.ts'

/** Time for the server to learn that the extra lanes are closing, and for what is on them to arrive. */
const DRAIN_MS = 2000

/** Lets a platform carry a new channel's frames on another thread. Without one, the calling thread does. */
type MultiplexerFactory = (received: MediaChannelEvents['received']) => LaneMultiplexer | undefined

/** The real network, through the standard WebSocket and WebRTC interfaces. A browser may lack the second. */
export function webNetwork(
  PeerConnection: typeof RTCPeerConnection | undefined,
  createMultiplexer?: MultiplexerFactory,
): Network {
  return {
    openSocket: socketOpener(),
    openMedia: (events) => new WebMediaChannel(PeerConnection, events, createMultiplexer),
  }
}

/** Each lane is a separate peer connection, because the streams of one would share its congestion control. */
class WebMediaChannel implements MediaChannel {
  readonly #PeerConnection: typeof RTCPeerConnection | undefined
  readonly #events: MediaChannelEvents
  readonly #multiplexer: LaneMultiplexer
  readonly #lanes: { peer: RTCPeerConnection; offer: string }[] = []
  readonly #draining = new Set<RTCPeerConnection>()
  #closed = false

  constructor(
    PeerConnection: typeof RTCPeerConnection | undefined,
    events: MediaChannelEvents,
    createMultiplexer?: MultiplexerFactory,
  ) {
    const received: MediaChannelEvents['received'] = (...frame) => this.#closed || events.received(...frame)
    this.#PeerConnection = PeerConnection
    this.#events = events
    this.#multiplexer = createMultiplexer?.(received) ?? new FecMultiplexer(received)
    this.renew()
  }

  answer(lane: number, answer: MediaAnswer): void {
    const { peer, offer = '' } = this.#lanes[lane] ?? {}
    peer?.setRemoteDescription({ type: 'answer', sdp: answerTo(offer, answer) }).catch(() => this.#fail(peer))
  }

  renew(): void {
    this.#closeLanes()
    if (!this.#addLane()) queueMicrotask(() => this.#closed || this.#events.failed())
  }

  setLanes(count: number): void {
    while (this.#lanes.length < count) if (!this.#addLane()) return
    if (count > 1) return
    this.#multiplexer.useOneLane()
    for (const { peer } of this.#lanes.splice(1)) {
      this.#draining.add(peer)
      setTimeout(() => this.#draining.delete(peer) && peer.close(), DRAIN_MS)
    }
  }

  setSocket(address: MediaSocketAddress | undefined): void {
    this.#multiplexer.setSocket(address)
  }

  send(frame: Uint8Array<ArrayBuffer>): void {
    if (!this.#closed) this.#multiplexer.send(frame)
  }

  close(): void {
    this.#closed = true
    this.#closeLanes()
    this.setSocket(undefined)
  }

  #closeLanes(): void {
    for (const { peer } of this.#lanes.splice(0)) peer.close()
    for (const peer of this.#draining) peer.close()
    this.#draining.clear()
  }

  /** Returns false if there is no WebRTC, or it throws, as Chrome does at a page's 500th peer connection. */
  #addLane(): boolean {
    const [PeerConnection, relay] = [this.#PeerConnection, this.#events.relay?.()]
    const peer = PeerConnection && orUndefined(() => new PeerConnection({ iceServers: relay ? [relay] : [] }))
    const channel = orUndefined(() =>
      peer?.createDataChannel('audio', { negotiated: true, ...AUDIO_CHANNEL }),
    )
    if (!peer || !channel) return false
    const entry = { peer, offer: '' }
    const lane = this.#lanes.push(entry) - 1
    this.#multiplexer.attach(lane, channel)
    peer.onconnectionstatechange = () => peer.connectionState === 'failed' && this.#fail(peer)
    const makeOffer = async (): Promise<void> => {
      const description = await peer.createOffer()
      await peer.setLocalDescription(description)
      entry.offer = description.sdp ?? ''
      if (this.#lanes[lane] === entry) this.#events.offered(lane, fingerprintIn(entry.offer))
    }
    makeOffer().catch(() => this.#fail(peer))
    return true
  }

  /** Only the first lane is essential. */
  #fail(peer: RTCPeerConnection): void {
    if (peer === this.#lanes[0]?.peer) this.#events.failed()
  }
}
