import { type KeyGenerator, type Platform, realTime, webNetwork, type CryptoWorker } from '@sotto/client'
import { wrap } from 'comlink'
import type { AudioDevices } from '../audio/audio-devices.ts'
import KeyGeneratorWorker from './key-generator.worker.ts?worker'
import { notLoadedCause } from './not-loaded.ts'
import { WorkerMediaPipeline } from './worker-media-pipeline.ts'
import CryptoThread from './crypto.worker.ts?worker'

/** The platform of a browser tab, which does all its homomorphic work in workers. */
export function tabPlatform(devices: AudioDevices): Platform {
  let pipeline: WorkerMediaPipeline | undefined
  return {
    ...realTime,
    network: webNetwork(window.RTCPeerConnection, (received) => pipeline?.createMultiplexer(received)),
    openPipeline: (emit) => (pipeline = new WorkerMediaPipeline(devices, emit)),
    openKeyGenerator,
    openCryptoWorker,
  }
}

/** Makes calls to a worker reject if it could not be loaded. Otherwise they would wait for ever. */
function guardFor(worker: Worker): <T>(call: Promise<T>) => Promise<T> {
  const failed = Promise.withResolvers<never>()
  worker.onerror = () => failed.reject(new Error(notLoadedCause()))
  let loaded = false
  // Each race leaks a little memory on the promise that never settles, so only the first calls run one.
  return (call) => (loaded ? call : Promise.race([call.finally(() => (loaded = true)), failed.promise]))
}

/** Keys and masks are made in a worker of their own, so that they never delay audio. */
function openKeyGenerator(): KeyGenerator {
  const worker = new KeyGeneratorWorker()
  const [remote, guard] = [wrap<Required<KeyGenerator>>(worker), guardFor(worker)]
  return {
    createSecret: (settings) => guard(remote.createSecret(settings)),
    createMask: (...mask) => remote.createMask(...mask),
    createKeys: (settings, secret) => remote.createKeys(settings, secret),
    close: () => worker.terminate(),
  }
}

export function openCryptoWorker(): CryptoWorker {
  const worker = new CryptoThread()
  const [remote, guard] = [wrap<CryptoWorker>(worker), guardFor(worker)]
  return {
    run: (...job) => guard(remote.run(...job)),
    close: () => worker.terminate(),
  }
}
