export interface EpochSecret {
  audioKey: Uint8Array
  /** Keys the check words. */
  seed: Uint8Array
}

export interface DecryptedFrame {
  /** A frame and its overlap: the sum of what the others sent. It is exact, except in CKKS. */
  samples: Int32Array
  /** The sum of the speaker hints, for `speakersIn`. */
  hint: Float64Array
}

/** Encrypts and decrypts under one epoch's secret key. */
export interface Cipher {
  /** Takes a frame and its overlap, and returns an uplink body. */
  encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array
  /** Takes any bytes. Returns undefined unless they are a downlink body whose check words are right. */
  decrypt(body: Uint8Array): DecryptedFrame | undefined
  /** An encrypted 1, which lets audio through, or an encrypted 0. Nobody without the key can tell which. */
  createMask(open: boolean): Uint8Array
  /** The mixer's relinearisation keys, in a suite that needs them. They cannot decrypt. */
  createRelinKeys?(): Uint8Array
  close(): void
}

export interface Cryptosystem {
  createSecret(): EpochSecret
  /** Takes any bytes. Returns undefined unless they are a key of this suite. */
  open(secret: EpochSecret): Cipher | undefined
}
