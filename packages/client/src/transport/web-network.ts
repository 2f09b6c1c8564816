import { AUDIO_CHANNEL, type MediaAnswer } from '@sotto/protocol'
import { FecMultiplexer, type LaneMultiplexer } from './fec-multiplexer.ts'
import type { MediaChannelEvents, MediaChannel, Network } from './network.ts'
import { answerTo, fingerprintIn } from './sdp.ts'
import { socketOpener } from './web-socket.ts'

/** Time for the server to hear that lanes are given up, and for what is on them to arrive. */
const DRAIN_MS = 2000

/** Gives whatever is to carry a new link's frames. With nothing, the calling thread does. */
export type MultiplexerFactory = (received: MediaChannelEvents['received']) => LaneMultiplexer | undefined

/** WebSocket and WebRTC by their standard interfaces, which both browsers and Node provide. */
export function webNetwork(
  PeerConnection: typeof RTCPeerConnection,
  findCarrier?: MultiplexerFactory,
): Network {
  return {
    openSocket: socketOpener(),
    openMedia: (events) => new WebRtcChannel(PeerConnection, events, findCarrier),
  }
}

/** Each lane is a connection of its own, since the streams of one would share its congestion control. */
class WebRtcChannel implements MediaChannel {
  readonly #PeerConnection: typeof RTCPeerConnection
  readonly #events: MediaChannelEvents
  readonly #multiplexer: LaneMultiplexer
  readonly #lanes: { peer: RTCPeerConnection; offer: string }[] = []
  readonly #draining = new Set<RTCPeerConnection>()

  constructor(
    PeerConnection: typeof RTCPeerConnection,
    events: MediaChannelEvents,
    findCarrier?: MultiplexerFactory,
  ) {
    const received: MediaChannelEvents['received'] = (...frame) => this.#lanes[0] && events.received(...frame)
    this.#PeerConnection = PeerConnection
    this.#events = events
    this.#multiplexer = findCarrier?.(received) ?? new FecMultiplexer(received)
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
    const slot = { peer, offer: '' }
    const lane = this.#lanes.push(slot) - 1
    this.#multiplexer.attach(lane, peer.createDataChannel('audio', { negotiated: true, ...AUDIO_CHANNEL }))
    peer.onconnectionstatechange = () => peer.connectionState === 'failed' && this.#fail(peer)
    const makeOffer = async (): Promise<void> => {
      const description = await peer.createOffer()
      await peer.setLocalDescription(description)
      slot.offer = description.sdp ?? ''
      if (this.#lanes[lane] === slot) this.#events.offered(lane, fingerprintIn(slot.offer))
    }
    makeOffer().catch(() => this.#fail(peer))
  }

  /** The other lanes can be done without. */
  #fail(peer: RTCPeerConnection): void {
    if (peer === this.#lanes[0]?.peer) this.#events.closed()
  }
}
