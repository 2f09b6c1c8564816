// The framing around MessagePack. The protocol's encoders take only values, and these take any bytes.
import { PROTOCOL_VERSION, viewOf } from '@sotto/protocol'

export function asMessage(packed: Uint8Array): Uint8Array {
  return new Uint8Array(Buffer.concat([Uint8Array.of(PROTOCOL_VERSION), packed]))
}

export function asPadded(packed: Uint8Array, paddingBytes: number): Uint8Array {
  const padded = new Uint8Array(4 + packed.length + paddingBytes)
  viewOf(padded).setUint32(0, packed.length)
  padded.set(packed, 4)
  return padded
}
