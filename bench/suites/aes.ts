import assert from 'node:assert/strict'
import { createCipheriv, createDecipheriv, generateKeySync } from 'node:crypto'
import { OVERLAP_MS, type Settings } from '@sotto/protocol'
import { timeOnCpu } from '../support/resources.ts'
import { type Spread, spreadOf } from './timings.ts'
import { speech } from './voices.ts'

const NONCE_BYTES = 12
const TAG_BYTES = 16
/** One frame is too quick for the processor's clock, so each time is the mean of so many. */
const REPEATS = 20
const WARM_UP_ROUNDS = 100
const ROUNDS = 400

type Times = Record<'encrypt' | 'decrypt', Spread>

export interface AesFigures {
  bytes: number
  speechMs: Times
  silenceMs: Times
}

/** Node's native AES-GCM on the same frames. A server cannot mix these, so a listener would get everyone's. */
export function aesFigures({ level, sampleRate, batchMs }: Settings): AesFigures {
  const algorithm = `aes-${level}-gcm` as const
  // A key given as bytes would be imported again for each frame, which takes longer than the rest.
  const key = generateKeySync('aes', { length: level })
  const length = (sampleRate * (batchMs + OVERLAP_MS)) / 1000
  let counter = 0

  function seal(frame: Int16Array): Buffer {
    const nonce = Buffer.alloc(NONCE_BYTES)
    nonce.writeUInt32BE(counter++)
    const cipher = createCipheriv(algorithm, key, nonce)
    return Buffer.concat([nonce, cipher.update(frame), cipher.final(), cipher.getAuthTag()])
  }

  function open(sealed: Buffer): Buffer {
    const decipher = createDecipheriv(algorithm, key, sealed.subarray(0, NONCE_BYTES))
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES))
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()])
  }

  function time(frame: Int16Array): Record<keyof Times, number> {
    const [sealed, encryptMs] = timeOnCpu(() => Array.from({ length: REPEATS }, () => seal(frame)))
    const [opened, decryptMs] = timeOnCpu(() => sealed.map(open))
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
