import { randomBytes } from '@noble/hashes/utils.js'
import { ALL_ROOMS_PLACE, type Settings } from '@sotto/protocol'
import {
  type CompactParameters,
  compactParametersOf,
  PRESENCE_WORDS,
  upBitsFor,
} from '../../params/compact/parameters.ts'
import { centred } from '../../params/compact/parity.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import { HINT_WORDS } from '../../params/suite.ts'
import { exactCheckWords } from '../check-words.ts'
import type {
  Cipher,
  Cryptosystem,
  DecryptedFrame,
  EpochSecret,
  ListenerKeys,
  Pad,
  Voice,
} from '../cipher.ts'
import { unpackKey } from '../rlwe/key-format.ts'
import { generatePackedKey } from '../rlwe/keyed-bfv-context.ts'
import { hintOf, mayInclude, type SpeakerHint } from '../speaker-hint.ts'
import { FrameCipher } from './frame-cipher.ts'
import { MaskEncryptor } from './mask-encryptor.ts'
import { PadGenerator, placesIn, presenceOf } from './pads.ts'

export function compactCryptosystem(seal: Seal, settings: Settings): Cryptosystem {
  const parameters = compactParametersOf(settings)
  return {
    createSecret: () => ({
      audioKey: generatePackedKey(seal, parameters.small),
      maskKey: generatePackedKey(seal, parameters.large),
      seed: randomBytes(32),
    }),
    open: (secret) => openCipher(seal, parameters, secret),
  }
}

/** A frame's words are its presence bits, and then what a pad covers: samples, speaker hint and check words. */
function openCipher(seal: Seal, parameters: CompactParameters, secret: EpochSecret): Cipher | undefined {
  const { t, small, large } = parameters
  const key = unpackKey(secret.audioKey, small.n)
  if (!key) return undefined
  const sampleCount = parameters.frameSamples + parameters.overlapSamples
  const hintAt = PRESENCE_WORDS + sampleCount
  const frames = new FrameCipher(seal, parameters, key)
  const checkWords = exactCheckWords(secret.seed, parameters.words, t)
  const pads = new PadGenerator(parameters.words - PRESENCE_WORDS, t)
  /** Only a leader ever needs one. */
  let masks: MaskEncryptor | undefined

  function maskEncryptor(): MaskEncryptor {
    if (!secret.maskKey) throw new TypeError('Only the maker of a key can make its masks')
    return (masks ??= new MaskEncryptor(seal, parameters, key!, unpackKey(secret.maskKey, large.n)!))
  }

  function wordsOf({ samples, member, speaking }: Voice): Float64Array {
    if (samples.length !== sampleCount) throw new RangeError(`A frame has ${sampleCount} samples`)
    const words = new Float64Array(parameters.words)
    words.set(samples, PRESENCE_WORDS)
    words.set(hintOf(member, speaking, t), hintAt)
    return words
  }

  function reduce(words: Float64Array): Float64Array {
    for (let i = 0; i < words.length; i++) words[i] = centred(words[i]!, t)
    return words
  }

  const hintIn = (words: Float64Array): SpeakerHint => ({
    sums: words.slice(hintAt, hintAt + HINT_WORDS),
    modulus: t,
  })

  /** With no place, only the hint can show that a mute mask has kept a voice out. A silent one does no harm either way. */
  const isMixed = ({ place, member, speaking }: Voice, places: number[], words: Float64Array): boolean =>
    place === undefined ? !speaking || mayInclude(hintIn(words), member) : places.includes(place)

  return {
    encrypt(samples: Int16Array, member: number, speaking: boolean, pad?: Pad, senders = 1): Uint8Array {
      const words = wordsOf({ samples, member, speaking })
      if (pad) words.set(presenceOf(pad.place, pad.applied))
      checkWords.append(words)
      if (pad) pads.add(words.subarray(PRESENCE_WORDS), pad, Number(pad.applied))
      return frames.encrypt(reduce(words), upBitsFor(senders))
    },

    decrypt(body: Uint8Array, own?: Voice, keys?: ListenerKeys): DecryptedFrame | undefined {
      const words = frames.decrypt(body)
      if (!words) return undefined
      const places = placesIn(words)
      for (const place of places) {
        const padKey = place === ALL_ROOMS_PLACE ? keys?.allRoomsKey : keys?.roomKey
        if (!padKey) return undefined
        pads.add(words.subarray(PRESENCE_WORDS), { key: padKey, place, tick: keys!.tick }, -1)
      }
      if (!checkWords.verify(reduce(words))) return undefined
      if (own && isMixed(own, places, words)) {
        const ownWords = wordsOf(own)
        for (let i = 0; i < words.length; i++) words[i] = centred(words[i]! - ownWords[i]!, t)
      }
      return { samples: new Int32Array(words.subarray(PRESENCE_WORDS, hintAt)), hint: hintIn(words), places }
    },

    createMask: (kind, open) => maskEncryptor().createMask(kind, open),
    createKeys: () => maskEncryptor().createKeys(),

    close(): void {
      masks?.close()
      frames.close()
    },
  }
}
