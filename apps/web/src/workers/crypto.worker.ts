import '../polyfills.ts'
import { InlineCryptoJobs } from '@sotto/client/media'
import { expose } from 'comlink'

const worker = new InlineCryptoJobs()
worker.preload()
expose(worker)
