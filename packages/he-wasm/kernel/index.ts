// The mixer's arithmetic, in AssemblyScript. It sees ciphertexts only.
//
// A coefficient x mod q is held as the 64-bit fraction x/q. Sums then wrap by themselves, and rounding
// to the top bits is a shift. A ciphertext is c0 and then c1, n such words each.
export { allocate, configure } from './ring'
export { sampleUniform } from './sampler'
export { add, addPacked, readFrame, subtract, writeDifference, writePacked } from './frames'
export { prepareNtt } from './ntt'
export { readPlaintexts } from './lines/plaintexts'
export { accumulate, decompose, readMask, recompose } from './masks'
