// The parts that load node-seal. A tab runs each in a worker of its own.
export { FecMultiplexer } from '../transport/fec-multiplexer.ts'
export { LineReceiver, type LineStream } from '../features/lines/media/line-receiver.ts'
export { LineSender } from '../features/lines/media/line-sender.ts'
export { LocalKeyGenerator } from '../crypto/local-key-generator.ts'
export { LocalMediaPipeline, type LocalAudio } from './local-media-pipeline.ts'
export { LocalCryptoWorker } from '../features/local-crypto-worker.ts'
export { AudioReceiver } from './audio-receiver.ts'
export { AudioSender } from './audio-sender.ts'
