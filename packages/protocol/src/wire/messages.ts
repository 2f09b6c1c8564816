import { z } from 'zod'
import { bytes, message, u32 } from './encoding.ts'
import { AnnouncedLimits, LIMITS } from './limits.ts'
import { MediaSocketToken } from './socket-lane.ts'
import { DtlsFingerprint, IceProtocol, MediaAnswer, Relay } from './webrtc.ts'

/** The WebSocket's address, relative to the mixer's. */
export const SIGNALLING_PATH = 'ws'

/** The time between two heartbeats, and so between two statuses and between two snapshots. */
export const HEARTBEAT_MS = 500

export const MAX_NODE_URLS = 8
/** The address of a cluster node, ending in a slash. It must be safe to put in a content security policy. */
export const NodeUrl = z
  .string()
  .max(256)
  .regex(/^https?:\/\/([a-z\d.-]+|\[[a-f\d:]+\])(:\d{1,5})?\/([\w.~-]+\/)*$/)
  .refine((url) => URL.canParse(url))

const lane = z.int().min(0).lt(LIMITS.lanes)

export const CONNECTION_MESSAGES = {
  fromMember: [
    /** Asks to open a lane: a peer connection with one data channel. Lane 0 replaces all that were open. */
    message('media-offer', { lane, fingerprint: DtlsFingerprint }),
    message('extra-lanes-close', {}),
    /** Asks for a WebSocket for frames. It replaces any earlier one. */
    message('media-socket-request', {}),
  ],
  fromServer: [
    /** The first message on a socket. Whoever asks to lead signs its challenge. */
    message('hello', { challenge: bytes(16), limits: AnnouncedLimits, relay: Relay.optional() }),
    /** Shows that the socket is alive. Unless `quiet`, it asks for a status: a hidden tab's timers stall. */
    message('heartbeat', { quiet: z.boolean().optional() }),
    message('relay', { relay: Relay }),
    /** The cluster's other nodes, in the order to try them, and whether this one has lost touch with them. */
    message('nodes', { urls: z.array(NodeUrl).max(MAX_NODE_URLS), cutOff: z.boolean() }),
    /** The server will stop within this time. */
    message('draining', { seconds: u32 }),
    message('media-answer', { lane, ...MediaAnswer.shape }),
    /** In a cluster it names the node, since a shared host name could lead to another. */
    message('media-socket', { token: MediaSocketToken, url: NodeUrl.optional() }),
    /** Which protocol ICE chose for lane 0. */
    message('media-route', { protocol: IceProtocol }),
    /** The data channel is gone. The client keeps its seat, and may offer another. */
    message('media-lost', {}),
  ],
} as const
