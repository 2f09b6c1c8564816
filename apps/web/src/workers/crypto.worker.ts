import { LocalCryptoWorker } from '@sotto/client/media'
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import { expose } from 'comlink'

// Everyone fetches its module at the start, so that no request shows who is a voter or a trustee.
void loadThresholdCkks()
expose(new LocalCryptoWorker())
