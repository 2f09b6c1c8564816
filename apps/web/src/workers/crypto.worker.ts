import { LocalCryptoWorker } from '@sotto/client/media'
import { expose } from 'comlink'

const worker = new LocalCryptoWorker()
worker.preload()
expose(worker)
