import type { DtlsFingerprint, IceProtocol, MediaAnswer, Relay } from '@sotto/protocol'

export interface Channel {
  /** Never blocks or throws. What cannot be sent is dropped. */
  send(bytes: Uint8Array<ArrayBuffer>): void
  /** No event follows this. */
  close(): void
}

export interface ChannelEvents {
  received(bytes: Uint8Array): void
  /** `cause` tells the user why it never opened, where that is known. */
  closed(cause?: string): void
}

/** How a frame arrived, and the bytes that have crossed the lanes since the previous one. */
export interface ArrivalStats {
  /** A shard was lost or late, though parity may have made up for it. */
  damaged: boolean
  lanes: number
  bytesUp: number
  bytesDown: number
  bySocket: boolean
  /** This device's processor is busy, which can pass for loss. */
  busy?: boolean
  /** How long ago it came, if it is reported late. */
  ageMs?: number
}

/** How frames travel. The first two are WebRTC's. */
export type MediaRoute = IceProtocol | 'websocket'

export interface MediaSocketAddress {
  url: string
  token: string
}

/** Carries frames, unreliably, over one or more lanes. It starts with one. */
export interface MediaChannel extends Channel {
  answer(lane: number, answer: MediaAnswer): void
  /** Replaces all the lanes with a new first one. */
  renew(): void
  /** Opens more lanes. A count of 1 closes all but the first. */
  setLanes(count: number): void
  /** Opens, replaces or closes the WebSocket that carries frames beside the lanes. */
  setSocket(address: MediaSocketAddress | undefined): void
}

export interface MediaChannelEvents {
  /** A lane is ready to connect. The server needs its fingerprint, and replies with an `answer`. */
  offered(lane: number, fingerprint: DtlsFingerprint): void
  received(frame: Uint8Array, arrival?: ArrivalStats): void
  /** The TURN servers that a new lane may use, with current credentials. */
  relay?(): Relay | undefined
  /** The first lane has failed, or could not be made. */
  failed(): void
}

/** How a client reaches a server: a reliable socket for messages, and an unreliable channel for frames. */
export interface Network {
  /** With `nodeUrl`, it goes to that node of the cluster, and not to the mixer that the app names. */
  openSocket(appUrl: string, events: ChannelEvents, nodeUrl?: string): Channel & { mixerUrl?: string }
  openMedia(events: MediaChannelEvents): MediaChannel
}

export interface NetworkPlatform {
  network: Network
  now(): number
  after(ms: number, callback: () => void): () => void
}
