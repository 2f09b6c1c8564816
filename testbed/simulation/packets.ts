import {
  ClientMessage,
  decodeMessage,
  encodeFrame,
  encodeMessage,
  type Frame,
  readFrame,
  ServerMessage,
} from '@sotto/protocol'
import type { Packet } from './simulated-network.ts'

/** A direction and a message type, such as `down snapshot`. */
export type PacketKind = `up ${ClientMessage['type'] | 'frame'}` | `down ${ServerMessage['type'] | 'frame'}`

export function messageIn({ direction, channel, bytes }: Packet): ClientMessage | ServerMessage | undefined {
  if (channel === 'media') return undefined
  const message = decodeMessage<ClientMessage | ServerMessage>(
    direction === 'up' ? ClientMessage : ServerMessage,
    bytes,
  )
  return typeof message === 'string' ? undefined : message
}

export type Content = ClientMessage | ServerMessage | (Frame & { type: 'frame' })

export interface DecodedPacket extends Packet {
  kind: PacketKind
  content: Content
}

/** Returns `undefined` for a packet that no peer could decode either. */
export function decode(packet: Packet): DecodedPacket | undefined {
  const { direction, channel, bytes } = packet
  const content = channel === 'media' ? ({ type: 'frame', ...readFrame(bytes) } as const) : messageIn(packet)
  return content && { direction, channel, bytes, content, kind: `${direction} ${content.type}` as PacketKind }
}

export function encode(direction: Packet['direction'], content: Content): DecodedPacket {
  const kind = `${direction} ${content.type}` as PacketKind
  return content.type === 'frame'
    ? { direction, channel: 'media', bytes: encodeFrame(content), content, kind }
    : { direction, channel: 'socket', bytes: encodeMessage(content), content, kind }
}

export function kindOf(packet: Packet): PacketKind | 'unreadable' {
  const type = packet.channel === 'media' ? 'frame' : messageIn(packet)?.type
  return type ? (`${packet.direction} ${type}` as PacketKind) : 'unreadable'
}

/** All that the server can read of each packet: a frame's header, and every field that is not sealed. */
export function readableTraffic(
  traffic: readonly (Packet & { actor: { name: string }; at: number })[],
): string[] {
  const readable = (_: string, value: unknown): unknown =>
    value instanceof Uint8Array ? `${value.length} bytes` : value
  return traffic.map((packet) => {
    const clear =
      packet.channel === 'media'
        ? packet.bytes.subarray(0, 12).join()
        : JSON.stringify(messageIn(packet), readable)
    return `${packet.at} ${packet.actor.name} ${kindOf(packet)} ${packet.bytes.length} ${clear}`
  })
}
