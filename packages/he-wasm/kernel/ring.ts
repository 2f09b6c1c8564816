export let n: i32 = 0
/** The distance between two polynomials of residues. The gap keeps them out of each other's cache sets. */
export let residueBytes: i32 = 0

export function configure(ringSize: i32, stride: i32): void {
  n = ringSize
  residueBytes = stride
}

/** Memory is never freed: the caller reuses its blocks. The extra bytes let packers touch whole words. */
export function allocate(bytes: usize): usize {
  return heap.alloc(bytes + 16)
}

/** The `index`th field of a little-endian bit string. A field must lie within 8 bytes. */
export function readField(packed: usize, index: i32, bits: i32): u64 {
  const at = index * bits
  return (load<u64>(packed + (at >> 3)) >> (at & 7)) & ((u64(1) << bits) - 1)
}
