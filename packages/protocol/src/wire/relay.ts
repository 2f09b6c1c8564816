import { z } from 'zod'

export const MAX_RELAY_URLS = 4
/** How long credentials for TURN hold. The server sends new ones twice as often. */
export const RELAY_LIFE_MS = 20 * 60_000

export const RelayUrl = z
  .string()
  .regex(/^turns?:([a-z\d.-]{1,253}|\[[a-f\d:.]{2,45}\])(:[1-9]\d{0,4})?(\?transport=(udp|tcp))?$/i)
  .refine((url) => URL.canParse(url.replace(/^\w+:/, 'https://')) && !/^turns:.*udp$/i.test(url))

/** TURN servers, as WebRTC takes them. */
export const Relay = z.object({
  urls: z.array(RelayUrl).min(1).max(MAX_RELAY_URLS),
  username: z.string().min(1).max(128),
  credential: z.string().min(1).max(128),
})
export type Relay = z.infer<typeof Relay>
