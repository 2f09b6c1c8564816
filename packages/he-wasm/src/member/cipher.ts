export interface EpochSecret {
  audioKey: Uint8Array
  /** Keys the check words. */
  seed: Uint8Array
}

export interface DecryptedFrame {
  /** A frame and its overlap: the sum of what the others sent, exact except in CKKS. */
  samples: Int32Array
  /** For `speakersIn`. */
  hint: Float64Array
}

/** One epoch's key, at work. */
export interface Cipher {
  /** Takes a frame and its overlap, and gives an uplink body. */
  encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array
  /** Takes any bytes. Gives nothing unless they are a downlink body that passes its check words. */
  decrypt(body: Uint8Array): DecryptedFrame | undefined
  /** An encrypted 1 that lets sound through, or an encrypted 0 that stops it. Nobody without the key can tell. */
  createMask(open: boolean): Uint8Array
  /** In a suite that has `keys`: those, for the mixer. They multiply, and cannot decrypt. */
  createRelinKeys?(): Uint8Array
  close(): void
}

export interface Cryptosystem {
  createSecret(): EpochSecret
  /** Takes any bytes. Gives nothing unless they are a key of this suite. */
  open(secret: EpochSecret): Cipher | undefined
}
