// The platform for scripts and bots: real WebRTC from node-datachannel, with the sound on the script's own thread.
import { type Cryptosystems, loadCryptosystems } from '@sotto/he-wasm/member'
import { webNetwork } from '../transport/web-network.ts'
import type { Platform } from '../platform.ts'
import { realTime } from '../runtime/clock.ts'
import { localPlatform, type LocalAudio } from '../local-platform.ts'
import { withThread } from './crypto-thread.ts'
import { BotPeerConnection } from './peer-connection.ts'

export type { LocalAudio }
export { averageInProcess } from '../features/worker-features.ts'
export { BotPeerConnection }

let loading: Promise<Cryptosystems> | undefined

export async function nodePlatform(audio: LocalAudio = {}): Promise<Platform> {
  const cryptosystems = await (loading ??= loadCryptosystems())
  const local = localPlatform({ cryptosystems, now: () => realTime.now(), every }, audio)
  return {
    ...realTime,
    ...local,
    network: webNetwork(BotPeerConnection),
    openCryptoWorker: () => withThread(local.openCryptoWorker!()),
  }
}

/** A repeating timer that catches up after a delay, so it never drifts. */
export function every(ms: number, pump: () => void): () => void {
  let due = performance.now()
  const timer = setInterval(() => {
    for (const now = performance.now(); due <= now; due += ms) pump()
  }, ms)
  return () => clearInterval(timer)
}
