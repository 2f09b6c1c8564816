import {
  type ClientMessage,
  encodeFrame,
  encodeMessage,
  type Frame,
  readFrame,
  type ServerMessage,
} from '@sotto/protocol'
import { messageIn } from './packets.ts'
import type { Packet } from './simulated-network.ts'

export type Content = ClientMessage | ServerMessage | (Frame & { type: 'frame' })

/** A packet as the server reads it. */
export interface DecodedPacket extends Packet {
  /** Such as `down snapshot-request` or `up frame`. */
  kind: string
  content: Content
}

/** Nothing, if no peer could read it either. */
export function decode(packet: Packet): DecodedPacket | undefined {
  const { direction, channel, bytes } = packet
  const content = channel === 'media' ? ({ type: 'frame', ...readFrame(bytes) } as const) : messageIn(packet)
  return content && { direction, channel, bytes, content, kind: `${direction} ${content.type}` }
}

export function encode(direction: Packet['direction'], content: Content): DecodedPacket {
  const kind = `${direction} ${content.type}`
  return content.type === 'frame'
    ? { direction, channel: 'media', bytes: encodeFrame(content), content, kind }
    : { direction, channel: 'socket', bytes: encodeMessage(content), content, kind }
}
