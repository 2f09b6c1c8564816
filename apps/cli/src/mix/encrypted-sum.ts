import { Framer } from '@sotto/audio'
import { loadOfflineBackend, type OfflineSettings, offlineSuiteOf } from '@sotto/he-wasm/offline'

type Step = 'encrypt' | 'mix' | 'decrypt'

export interface EncryptedSum {
  samples: Int32Array
  framesUp: number
  framesDown: number
  ms: Record<Step, number>
}

/** Adds tracks as a meeting would, with one sender for each and one listener. */
export async function encryptedSum(
  tracks: readonly Int16Array[],
  settings: OfflineSettings,
  onProgress: (share: number) => void,
): Promise<EncryptedSum> {
  const suite = offlineSuiteOf(settings)
  const { cryptosystem, evaluator } = await loadOfflineBackend(settings)
  const cipher = cryptosystem.open(cryptosystem.createSecret())!

  const length = Math.max(...tracks.map((track) => track.length))
  const ticks = Math.ceil(length / suite.frameSamples)
  const groups = groupsWithin(suite.maxSum, tracks).map((group) =>
    group.map((track) => framesOf(track, new Framer(suite))),
  )
  const samples = new Int32Array(ticks * suite.frameSamples + suite.overlapSamples)
  const downlink = new Uint8Array(suite.downSizes.at(-1)!)
  const ms = { encrypt: 0, mix: 0, decrypt: 0 }

  function timed<T>(step: Step, work: () => T): T {
    const start = performance.now()
    const result = work()
    ms[step] += performance.now() - start
    return result
  }

  for (let tick = 0; tick < ticks; tick++) {
    for (const senders of groups) {
      const frames = senders.map((sender) => sender.next().value)
      const bodies = timed('encrypt', () =>
        frames.map((frame) => cipher.encrypt(frame, 0, false, undefined, frames.length)),
      )
      const mix = timed('mix', () => {
        bodies.forEach((body, seat) => evaluator.add(seat, body))
        const body = evaluator.render(bodies.length, downlink)
        evaluator.clear()
        return body
      })
      const decrypted = timed('decrypt', () => cipher.decrypt(mix))
      if (!decrypted) throw new Error(`Frame ${tick} failed its check words`)
      decrypted.samples.forEach((sample, i) => (samples[tick * suite.frameSamples + i]! += sample))
    }
    onProgress((tick + 1) / ticks)
  }
  cipher.close()
  evaluator.close()
  return {
    samples: samples.subarray(0, length),
    framesUp: ticks * tracks.length,
    framesDown: ticks * groups.length,
    ms,
  }
}

/** An encrypted sum wraps beyond `maxSum`, so tracks that could exceed it together go in separate groups. */
function groupsWithin(maxSum: number, tracks: readonly Int16Array[]): Int16Array[][] {
  const groups: Int16Array[][] = []
  let headroom = -1
  for (const track of tracks) {
    const peak = peakOf(track)
    if (peak > headroom) {
      groups.push([])
      headroom = maxSum
    }
    groups.at(-1)!.push(track)
    headroom -= peak
  }
  return groups
}

function* framesOf(track: Int16Array, framer: Framer): Generator<Int16Array, never> {
  for (let i = 0; ; i++) {
    const frame = framer.push(track[i] ?? 0)
    if (frame) yield frame
  }
}

export function peakOf(samples: Iterable<number>): number {
  let peak = 0
  for (const sample of samples) peak = Math.max(peak, Math.abs(sample))
  return peak
}
