import '../polyfills.ts'
import { LocalKeyGenerator } from '@sotto/client/media'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { expose } from 'comlink'

expose(new LocalKeyGenerator(loadCryptosystems()))
