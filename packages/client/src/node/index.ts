// The platform for scripts and bots: real WebRTC from node-datachannel, and everything on one thread.
import { type Cryptosystems, loadCryptosystems } from '@sotto/he-wasm/member'
import { RTCPeerConnection as NodePeerConnection } from 'node-datachannel/polyfill'
import { webNetwork } from '../link/web-network.ts'
import { type Platform, realTime } from '../platform.ts'
import { type LocalAudio, LocalKeyMaker, LocalVoice } from '../voice/index.ts'

export type { LocalAudio }

let loading: Promise<Cryptosystems> | undefined

export async function nodePlatform(audio: LocalAudio = {}): Promise<Platform> {
  const cryptosystems = await (loading ??= loadCryptosystems())
  return {
    ...realTime,
    network: webNetwork(NodePeerConnection as unknown as typeof RTCPeerConnection),
    openVoice: (emit) => new LocalVoice({ cryptosystems, audio, emit, every }),
    openKeyMaker: () => new LocalKeyMaker(Promise.resolve(cryptosystems)),
  }
}

/** After a late timer it catches up, so it never drifts. */
export function every(ms: number, pump: () => void): () => void {
  let due = performance.now()
  const timer = setInterval(() => {
    for (const now = performance.now(); due <= now; due += ms) pump()
  }, ms)
  return () => clearInterval(timer)
}
