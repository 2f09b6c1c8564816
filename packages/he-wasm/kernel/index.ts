// The mixer's arithmetic, in AssemblyScript with 128-bit SIMD. It sees only ciphertexts.
//
// A coefficient x mod q is held on the torus, as the 64-bit fraction x/q. Sums then wrap by themselves, and
// modulus switching to a power of two is a shift. A ciphertext is c0 and then c1, of n such words each.
export { allocate, configure } from './ring'
export { sampleUniform } from './sampler'
export { add, addPacked, readFrame, subtract, writeDifference, writePacked } from './frames'
export { prepareNtt } from './ntt'
export { readPlaintexts } from './lines/plaintexts'
export { accumulate, decompose, readMask, recompose } from './masks'
