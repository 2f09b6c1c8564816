// The parts that load node-seal. A tab runs each in a worker of its own.
export { Bundle } from '../link/bundle.ts'
export { LineReceiver, type LineStream } from './line/line-receiver.ts'
export { LineSender } from './line/line-sender.ts'
export { LocalKeyMaker } from './local-key-maker.ts'
export { LocalVoice, type LocalAudio } from './local-voice.ts'
export { LocalCryptoWorker } from '../features/local-crypto-worker.ts'
export { Receiver } from './receiver.ts'
export { Sender } from './sender.ts'
