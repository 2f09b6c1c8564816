import assert from 'node:assert/strict'
import { OVERLAP_MS, type Settings } from '@sotto/protocol'
import { aesGcm, NONCE_BYTES } from '../support/aes-gcm.ts'
import { timeOnCpu } from '../support/resources.ts'
import { type Spread, spreadOf } from './timings.ts'
import { speech } from './voices.ts'

/** One frame is too quick for the CPU-time clock, so each time is the mean of this many. */
const REPEATS = 20
const WARM_UP_ROUNDS = 100
const ROUNDS = 400

type Times = Record<'encrypt' | 'decrypt', Spread>

export interface AesFigures {
  bytes: number
  speechMs: Times
  silenceMs: Times
}

/** AES-GCM on the same frames. A server cannot mix those, so a listener would have to get every speaker's. */
export function aesFigures({ level, sampleRate, batchMs }: Settings): AesFigures {
  const cipher = aesGcm(level)
  const length = (sampleRate * (batchMs + OVERLAP_MS)) / 1000
  let counter = 0

  function seal(frame: Int16Array): Buffer {
    const nonce = Buffer.alloc(NONCE_BYTES)
    nonce.writeUInt32BE(counter++)
    return cipher.seal(frame, nonce)
  }

  function time(frame: Int16Array): Record<keyof Times, number> {
    const [sealed, encryptMs] = timeOnCpu(() => Array.from({ length: REPEATS }, () => seal(frame)))
    const [opened, decryptMs] = timeOnCpu(() => sealed.map((one) => cipher.open(one)))
    assert.deepEqual(opened[0], Buffer.from(frame.buffer))
    return { encrypt: encryptMs / REPEATS, decrypt: decryptMs / REPEATS }
  }

  const silence = new Int16Array(length)
  const rounds = Array.from({ length: WARM_UP_ROUNDS + ROUNDS }, (_, i) => ({
    speech: time(speech(0, i * length, length, sampleRate)),
    silence: time(silence),
  })).slice(WARM_UP_ROUNDS)
  const timesIn = (sound: 'speech' | 'silence'): Times => ({
    encrypt: spreadOf(rounds.map((round) => round[sound].encrypt)),
    decrypt: spreadOf(rounds.map((round) => round[sound].decrypt)),
  })
  return { bytes: seal(silence).length, speechMs: timesIn('speech'), silenceMs: timesIn('silence') }
}
