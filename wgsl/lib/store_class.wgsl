// Writes to the kernel's array `result` of atomics, which holds classes in their stored type. Several may share a word.
#include lib/u64.wgsl

fn store_class(row: u32, bits: U64, bytes: u32) {
  if bytes == 8u {
    atomicStore(&result[2u * row], bits.x);
    atomicStore(&result[2u * row + 1u], bits.y);
    return;
  }
  let word = row >> (2u - (bytes >> 1u));
  let shift = 8u * ((row * bytes) & 3u);
  let old = (atomicLoad(&result[word]) >> shift) & (0xffffffffu >> (32u - 8u * bytes));
  atomicXor(&result[word], (old ^ bits.x) << shift);
}
