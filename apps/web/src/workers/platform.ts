import { type KeyMaker, type Platform, realTime, webNetwork } from '@sotto/client'
import { wrap } from 'comlink'
import type { Devices } from '../audio/devices.ts'
import KeyMakerWorker from './key-maker.worker.ts?worker'
import { NOT_LOADED, WorkerVoice } from './worker-voice.ts'

export function tabPlatform(devices: Devices): Platform {
  let voice: WorkerVoice | undefined
  return {
    ...realTime,
    network: webNetwork(RTCPeerConnection, (received) => voice?.carrier(received)),
    openVoice: (emit) => (voice = new WorkerVoice(devices, emit)),
    openKeyMaker,
  }
}

/** Keys and masks are made in a worker of their own, so that they never hold up the sound. */
function openKeyMaker(): KeyMaker {
  const worker = new KeyMakerWorker()
  const remote = wrap<Required<KeyMaker>>(worker)
  const unloadable = new Promise<never>((_, reject) => (worker.onerror = () => reject(new Error(NOT_LOADED))))
  return {
    createSecret: (settings) => Promise.race([remote.createSecret(settings), unloadable]),
    createMask: (settings, secret, open) => remote.createMask(settings, secret, open),
    createKeys: (settings, secret) => remote.createKeys(settings, secret),
    close: () => worker.terminate(),
  }
}
