import { ClientMessage, decodeMessage, ServerMessage } from '@sotto/protocol'
import type { Packet } from './simulated-network.ts'

/** A direction and a message type, such as `down snapshot`. The compiler refuses a type that does not exist. */
export type PacketKind = `up ${ClientMessage['type'] | 'frame'}` | `down ${ServerMessage['type'] | 'frame'}`

export function messageIn({ direction, channel, bytes }: Packet): ClientMessage | ServerMessage | undefined {
  if (channel === 'media') return undefined
  const message = decodeMessage<ClientMessage | ServerMessage>(
    direction === 'up' ? ClientMessage : ServerMessage,
    bytes,
  )
  return typeof message === 'string' ? undefined : message
}

export function kindOf(packet: Packet): PacketKind | 'unreadable' {
  const type = packet.channel === 'media' ? 'frame' : messageIn(packet)?.type
  return type ? (`${packet.direction} ${type}` as PacketKind) : 'unreadable'
}

/**
 * Describes each packet by all that the server can read of it: a frame's header, and every field that is not
 * sealed.
 */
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
