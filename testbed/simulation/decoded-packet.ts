import {
  type ClientMessage,
  encodeFrame,
  encodeMessage,
  type Frame,
  readFrame,
  type ServerMessage,
} from '@sotto/protocol'
import { messageIn, type PacketKind } from './packets.ts'
import type { Packet } from './simulated-network.ts'

export type Content = ClientMessage | ServerMessage | (Frame & { type: 'frame' })

/** A packet together with its decoded message or frame. */
export interface DecodedPacket extends Packet {
  kind: PacketKind
  content: Content
}

/** Returns `undefined` for a packet that no peer could decode either. */
export function decode(packet: Packet): DecodedPacket | undefined {
  const { direction, channel, bytes } = packet
  const content = channel === 'media' ? ({ type: 'frame', ...readFrame(bytes) } as const) : messageIn(packet)
  return content && { direction, channel, bytes, content, kind: kindFor(direction, content) }
}

export function encode(direction: Packet['direction'], content: Content): DecodedPacket {
  const kind = kindFor(direction, content)
  return content.type === 'frame'
    ? { direction, channel: 'media', bytes: encodeFrame(content), content, kind }
    : { direction, channel: 'socket', bytes: encodeMessage(content), content, kind }
}

function kindFor(direction: Packet['direction'], { type }: Content): PacketKind {
  return `${direction} ${type}` as PacketKind
}
