// What the host tells the kernels around a sort. The types of the same names in package prim mirror these.
#include lib/u64.wgsl

const DIGITS = 256u;

// Each half of a key has up to four passes. A field is a pass's shift plus 256 times its mask, or 0 if it is not made.
struct Digits { fields: array<vec4u, 2>, pass_words: vec4u }

// Runs are found by `count` workgroups, of which each takes so many of the tiles.
struct Spans { count: u32, tiles_each: u32, tiles: u32, unused: u32 }

// A sort that drops void keys needs one bit that is 0 in all others. The bits from there on move up to make room.
fn with_spare_bit(key: U64, moved_bits: U64) -> U64 {
  return u64_add(key, key & moved_bits);
}

fn without_spare_bit(key: U64, moved_bits: U64) -> U64 {
  return (key & ~moved_bits) | (u64_shift_right(key, 1u) & moved_bits);
}
