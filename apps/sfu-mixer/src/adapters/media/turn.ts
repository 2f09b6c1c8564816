import { createHmac, randomBytes } from 'node:crypto'
import { type Relay, RELAY_LIFE_MS } from '@sotto/protocol'

/** Credentials for coturn's `use-auth-secret`. The name is random, so TURN's logs cannot tie it to a seat. */
export function relayFor({ urls, secret }: { urls: readonly string[]; secret: string }, date: number): Relay {
  const username = `${Math.floor((date + RELAY_LIFE_MS) / 1000)}:${randomBytes(8).toString('hex')}`
  return {
    urls: [...urls],
    username,
    credential: createHmac('sha1', secret).update(username).digest('base64'),
  }
}
