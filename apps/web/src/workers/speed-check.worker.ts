// Replies to a meeting's settings with the share of one CPU core that encryption and decryption would take.
import '../polyfills.ts'
import { suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import type { Settings } from '@sotto/protocol'

const FRAMES = 25

// An unhandled rejection would never reach the page, but a reported error does.
onmessage = ({ data }: MessageEvent<Settings>) => void measure(data).catch(reportError)

async function measure(settings: Settings): Promise<void> {
  const { frameSamples, overlapSamples, downBytes } = suiteOf(settings)
  const cryptosystem = (await loadCryptosystems())(settings)
  const cipher = cryptosystem.open(cryptosystem.createSecret())!
  const times = Array.from({ length: FRAMES }, () => {
    const start = performance.now()
    cipher.encrypt(new Int16Array(frameSamples + overlapSamples), 0, false)
    cipher.decrypt(new Uint8Array(downBytes).fill(1))
    return performance.now() - start
  })
  postMessage(times.sort((a, b) => a - b)[FRAMES >> 1]! / settings.batchMs)
}
