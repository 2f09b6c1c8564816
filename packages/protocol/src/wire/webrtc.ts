import { z } from 'zod'

/** Both ends create the channel with these options. A frame that cannot arrive soon is given up. */
export const AUDIO_CHANNEL = { id: 0, ordered: false, maxPacketLifeTime: 120 } as const

// These values are written into SDP, where a line break would let a peer inject attributes.
const sdpWord = z.string().regex(/^[\w+/.:-]{1,256}$/)
export const DtlsFingerprint = z.object({
  algorithm: z.enum(['sha-256', 'sha-384', 'sha-512']),
  value: z.string().regex(/^[0-9a-f]{2}(:[0-9a-f]{2}){31,63}$/i),
})
export type DtlsFingerprint = z.infer<typeof DtlsFingerprint>

export const IceProtocol = z.enum(['udp', 'tcp'])
export type IceProtocol = z.infer<typeof IceProtocol>

export const MediaAnswer = z.object({
  iceUser: sdpWord,
  icePassword: sdpWord,
  fingerprint: DtlsFingerprint,
  candidates: z
    .array(z.object({ protocol: IceProtocol, address: sdpWord, port: z.int().min(1).max(0xffff) }))
    .max(16),
})
export type MediaAnswer = z.infer<typeof MediaAnswer>

export const MAX_RELAY_URLS = 4
/** How long TURN credentials are valid. The server sends new ones twice as often. */
export const RELAY_LIFE_MS = 20 * 60_000

export const RelayUrl = z
  .string()
  .regex(/^turns?:([a-z\d.-]{1,253}|\[[a-f\d:.]{2,45}\])(:[1-9]\d{0,4})?(\?transport=(udp|tcp))?$/i)
  .refine((url) => URL.canParse(url.replace(/^\w+:/, 'https://')) && !/^turns:.*udp$/i.test(url))

/** TURN servers, in the form of WebRTC's `RTCIceServer`. */
export const Relay = z.object({
  urls: z.array(RelayUrl).min(1).max(MAX_RELAY_URLS),
  username: z.string().min(1).max(128),
  credential: z.string().min(1).max(128),
})
export type Relay = z.infer<typeof Relay>
