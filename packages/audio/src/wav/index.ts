export { decodeWav, type DecodedWav, leastSeconds } from './decode.ts'
export { encodeWav, wavHeader } from './encode.ts'
export { WavError } from './error.ts'
export { MAX_CHANNELS, MAX_SAMPLE_RATE, MIN_SAMPLE_RATE } from './format.ts'
