// The entry `@sotto/client/media`: the parts that load node-seal, which a tab keeps out of its page.
export { LocalKeyGenerator } from './crypto/local-key-generator.ts'
export { InlineCryptoJobs, SIDE_STREAM } from './features/worker-features.ts'
export { localPlatform } from './local-platform.ts'
export type { Play, PlayoutStream } from './media/media-pipeline.ts'
export { ReceivePipeline } from './media/receive-pipeline.ts'
export { SendPipeline } from './media/send-pipeline.ts'
export { demultiplex } from './transport/demultiplex.ts'
export { type DataChannel, FecMultiplexer } from './transport/fec-multiplexer.ts'
