// Rounds to float32 in integers, since a GPU may flush subnormals and need not round to the nearest.
#include lib/f64.wgsl

// Returns the bits of the nearest f32, which may be subnormal or infinite. The significand must be below 2^63.
fn f32_pack(p: Parts) -> u32 {
  if u64_is_zero(p.significand) { return p.sign; }
  let top = u64_top_bit(p.significand);
  let biased = p.exponent + i32(top) + 127;
  let bits = shift_right_sticky(u64_shift_left(p.significand, 62u - top), u32(max(1 - biased, 0)));
  let rounded = ((bits.y | u32(bits.x != 0u)) + 0x3fu + ((bits.y >> 7u) & 1u)) >> 7u;
  return p.sign | min(rounded + (u32(clamp(biased, 1, 255) - 1) << 23u), 0x7f800000u);
}
