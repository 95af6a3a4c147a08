// Float32 rounding of float64 bit patterns, for arithmetic that must round as IEEE float32 does on every GPU.
#include lib/f64.wgsl

// Rounds to 24 bits, to nearest even, and to zero where float32 underflows. The bound of that, 2^-150, has some
// room for a quotient that was estimated.
fn round_to_single(a: F64) -> F64 {
  if u64_less(a & U64(0xffffffffu, ~SIGN), U64(4u, 873u << 20u)) { return F64(0u, a.y & SIGN); }
  return u64_add(a, U64(0x0fffffffu + ((a.x >> 29u) & 1u), 0u)) & U64(0xe0000000u, 0xffffffffu);
}
