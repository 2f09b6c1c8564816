import '#installed/require-node.mjs'

export { type DecodedWav, decodeWav, encodeWav, WavError } from '@sotto/audio/wav'
