// As much of STUN (RFC 8489) as a TURN client needs.
import { createHmac, randomBytes } from 'node:crypto'
import ipaddr from 'ipaddr.js'

export const STUN_HEADER_BYTES = 20
const MAGIC_COOKIE = Buffer.of(0x21, 0x12, 0xa4, 0x42)
const INTEGRITY_BYTES = 24

const ATTRIBUTES = {
  username: 0x06,
  integrity: 0x08,
  error: 0x09,
  channel: 0x0c,
  peer: 0x12,
  realm: 0x14,
  nonce: 0x15,
  family: 0x17,
  transport: 0x19,
}
type Name = keyof typeof ATTRIBUTES
export type Attributes = Partial<Record<Name, Buffer>>

export const isStun = (packet: Buffer): boolean => packet[0]! < 0x40
export const padded = (bytes: number): number => 4 * Math.ceil(bytes / 4)
export const uint16s = (...values: number[]): Buffer =>
  Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]))

/** The magic cookie and a transaction id, which together follow a message's type and length. */
export const newTransaction = (): Buffer => Buffer.concat([MAGIC_COOKIE, randomBytes(12)])
export const transactionOf = (message: Buffer): Buffer => message.subarray(4, STUN_HEADER_BYTES)

export const familyOf = (ip: string): number => (ipaddr.parse(ip).kind() === 'ipv4' ? 1 : 2)

export function xorAddress(ip: string, port: number, transaction: Buffer): Buffer {
  const address = Buffer.from(ipaddr.parse(ip).toByteArray()).map((byte, i) => byte ^ transaction[i]!)
  return Buffer.concat([uint16s(familyOf(ip), port ^ transaction.readUInt16BE(0)), address])
}

/** With a `key`, the request is signed. */
export function encodeRequest(
  method: number,
  transaction: Buffer,
  attributes: Attributes,
  key?: Buffer,
): Buffer {
  const body = Buffer.concat(
    Object.entries(attributes).map(([name, value]) => encodeAttribute(name as Name, value)),
  )
  const message = Buffer.concat([
    uint16s(method, body.length + (key ? INTEGRITY_BYTES : 0)),
    transaction,
    body,
  ])
  if (!key) return message
  return Buffer.concat([
    message,
    encodeAttribute('integrity', createHmac('sha1', key).update(message).digest()),
  ])
}

function encodeAttribute(name: Name, value: Buffer): Buffer {
  return Buffer.concat([uint16s(ATTRIBUTES[name], value.length), value], 4 + padded(value.length))
}

export function attributesOf(message: Buffer): Attributes {
  const attributes: Attributes = {}
  for (let at = STUN_HEADER_BYTES; at + 4 <= message.length; at += 4 + padded(message.readUInt16BE(at + 2))) {
    const name = (Object.keys(ATTRIBUTES) as Name[]).find(
      (one) => ATTRIBUTES[one] === message.readUInt16BE(at),
    )
    if (name) attributes[name] = message.subarray(at + 4, at + 4 + message.readUInt16BE(at + 2))
  }
  return attributes
}
