// The mixer's arithmetic, in AssemblyScript with 128-bit SIMD. It sees only ciphertexts.
//
// A polynomial has n coefficients, in one of three forms:
// - On the torus, a coefficient x mod q is the 32-bit fraction x/q. Sums then wrap by themselves, and modulus
//   switching to a power of two is a shift.
// - As wide fractions it has 64 bits, which masks and keys need while they are being loaded.
// - As residues it is in NTT form modulo two primes, and can be multiplied.
export { allocate, configure } from './ring'
export { createModulus, narrow, unpackFractions } from './fractions'
export { sampleFractions, sampleTorus } from './sampler'
export { add, pack, subtract, unpack } from './torus'
export { prepareNtt } from './ntt'
export { readPlaintext } from './lines/plaintexts'
export { prepareRow } from './rows'
export { decompose } from './gadget'
export { accumulate, recompose } from './products'
export { prepareFft } from './fft'
export { prepareSwitchRow, switchDown } from './key-switch'
