const HEADER_BYTES = 44
const SAMPLE_BYTES = 2
const UNKNOWN_LENGTH = 0xffff_ffff

/** A 16-bit mono WAV file. */
export function encodeWav(samples: Int16Array, sampleRate: number): Uint8Array<ArrayBuffer> {
  const file = new Uint8Array(HEADER_BYTES + samples.byteLength)
  file.set(wavHeader(samples.length, sampleRate))
  const body = new DataView(file.buffer, HEADER_BYTES)
  samples.forEach((sample, i) => body.setInt16(i * SAMPLE_BYTES, sample, true))
  return file
}

/** The 44 bytes before 16-bit mono samples. `decodeWav` loads a whole recording even if its count is left at zero. */
export function wavHeader(sampleCount: number, sampleRate: number): Uint8Array<ArrayBuffer> {
  const header = new Uint8Array(HEADER_BYTES)
  const view = new DataView(header.buffer)
  const text = (at: number, value: string): void => header.set(new TextEncoder().encode(value), at)
  // Past 4 GiB a length saturates, as in a streamed file, instead of wrapping around.
  const u32 = (at: number, value: number): void => view.setUint32(at, Math.min(value, UNKNOWN_LENGTH), true)
  const u16 = (at: number, value: number): void => view.setUint16(at, value, true)
  const dataBytes = sampleCount * SAMPLE_BYTES

  text(0, 'RIFF')
  u32(4, HEADER_BYTES - 8 + dataBytes)
  text(8, 'WAVEfmt ')
  u32(16, 16) // length of the format
  u16(20, 1) // integer PCM
  u16(22, 1) // channels
  u32(24, sampleRate)
  u32(28, sampleRate * SAMPLE_BYTES)
  u16(32, SAMPLE_BYTES)
  u16(34, 8 * SAMPLE_BYTES)
  text(36, 'data')
  u32(40, dataBytes)
  return header
}
