// What a tab's workers run. These load node-seal, so the page's own entry leaves them out.
export { FecMultiplexer } from '../transport/fec-multiplexer.ts'
export { LocalKeyGenerator } from '../crypto/local-key-generator.ts'
export { LocalCryptoWorker } from '../features/local-crypto-worker.ts'
export { ReceivePipeline } from './receive-pipeline.ts'
export { SendPipeline } from './send-pipeline.ts'
export type { Play, PlayoutStream } from './media-pipeline.ts'
export type { SideStream } from './side-stream.ts'
export { demultiplex } from '../transport/demultiplex.ts'
