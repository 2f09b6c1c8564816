import { AUDIO_CHANNEL, type MediaAnswer } from '@sotto/protocol'
import { FecMultiplexer, type LaneMultiplexer } from './fec-multiplexer.ts'
import type { MediaChannel, MediaChannelEvents, Network } from './network.ts'
import { answerTo, fingerprintIn } from './sdp.ts'
import { socketOpener } from './web-socket.ts'

/** Time for the server to learn that the extra lanes are closing, and for what is on them to arrive. */
const DRAIN_MS = 2000

/** Lets a platform carry a new channel's frames on another thread. Without one, the calling thread does. */
type MultiplexerFactory = (received: MediaChannelEvents['received']) => LaneMultiplexer | undefined

/** The real network, through the standard WebSocket and WebRTC interfaces that both browsers and Node have. */
export function webNetwork(
  PeerConnection: typeof RTCPeerConnection,
  createMultiplexer?: MultiplexerFactory,
): Network {
  return {
    openSocket: socketOpener(),
    openMedia: (events) => new WebRtcChannel(PeerConnection, events, createMultiplexer),
  }
}

/** Each lane is a separate peer connection, because the streams of one would share its congestion control. */
class WebRtcChannel implements MediaChannel {
  readonly #PeerConnection: typeof RTCPeerConnection
  readonly #events: MediaChannelEvents
  readonly #multiplexer: LaneMultiplexer
  readonly #lanes: { peer: RTCPeerConnection; offer: string }[] = []
  readonly #draining = new Set<RTCPeerConnection>()

  constructor(
    PeerConnection: typeof RTCPeerConnection,
    events: MediaChannelEvents,
    createMultiplexer?: MultiplexerFactory,
  ) {
    const received: MediaChannelEvents['received'] = (...frame) => this.#lanes[0] && events.received(...frame)
    this.#PeerConnection = PeerConnection
    this.#events = events
    this.#multiplexer = createMultiplexer?.(received) ?? new FecMultiplexer(received)
    this.#addLane()
  }

  answer(lane: number, answer: MediaAnswer): void {
    const { peer, offer = '' } = this.#lanes[lane] ?? {}
    peer?.setRemoteDescription({ type: 'answer', sdp: answerTo(offer, answer) }).catch(() => this.#fail(peer))
  }

  setLanes(count: number): void {
    while (this.#lanes.length < count) this.#addLane()
    if (count > 1) return
    this.#multiplexer.useOneLane()
    for (const { peer } of this.#lanes.splice(1)) {
      this.#draining.add(peer)
      setTimeout(() => this.#draining.delete(peer) && peer.close(), DRAIN_MS)
    }
  }

  send(frame: Uint8Array<ArrayBuffer>): void {
    if (this.#lanes[0]) this.#multiplexer.send(frame)
  }

  close(): void {
    for (const { peer } of this.#lanes.splice(0)) peer.close()
    for (const peer of this.#draining) peer.close()
    this.#draining.clear()
  }

  #addLane(): void {
    const relay = this.#events.relay?.()
    const peer = new this.#PeerConnection({ iceServers: relay ? [relay] : [] })
    const entry = { peer, offer: '' }
    const lane = this.#lanes.push(entry) - 1
    this.#multiplexer.attach(lane, peer.createDataChannel('audio', { negotiated: true, ...AUDIO_CHANNEL }))
    peer.onconnectionstatechange = () => peer.connectionState === 'failed' && this.#fail(peer)
    const makeOffer = async (): Promise<void> => {
      const description = await peer.createOffer()
      await peer.setLocalDescription(description)
      entry.offer = description.sdp ?? ''
      if (this.#lanes[lane] === entry) this.#events.offered(lane, fingerprintIn(entry.offer))
    }
    makeOffer().catch(() => this.#fail(peer))
  }

  /** Only the first lane is essential. */
  #fail(peer: RTCPeerConnection): void {
    if (peer === this.#lanes[0]?.peer) this.#events.closed()
  }
}
