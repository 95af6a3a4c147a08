// Float64 arithmetic for any operands, with the results that Go gives: infinities, NaN and subnormals included.
// It is all done in integers, so that no GPU can fuse or flush it.
#include lib/f64.wgsl

const F64_NAN = F64(0u, 0x7ff80000u);
const F64_INFINITY = F64(0u, 0x7ff00000u);

fn ieee_abs(a: F64) -> F64 { return F64(a.x, a.y & ~SIGN); }
fn ieee_negate(a: F64) -> F64 { return F64(a.x, a.y ^ SIGN); }
fn ieee_is_finite(a: F64) -> bool { return (a.y & F64_INFINITY.y) != F64_INFINITY.y; }
fn ieee_is_nan(a: F64) -> bool { return u64_less(F64_INFINITY, ieee_abs(a)); }
fn ieee_is_zero(a: F64) -> bool { return u64_is_zero(ieee_abs(a)); }

// An integer that sorts like a number that is not NaN, and is the same for both zeros.
fn ieee_rank(a: F64) -> U64 {
  return select(u64_add(U64(0u, SIGN), a), u64_sub(U64(0u, SIGN), ieee_abs(a)), a.y >= SIGN);
}

fn ieee_less(a: F64, b: F64) -> bool {
  return u64_less(ieee_rank(a), ieee_rank(b)) & !ieee_is_nan(a) & !ieee_is_nan(b);
}

fn ieee_sub(a: F64, b: F64) -> F64 {
  if ieee_is_finite(a) & ieee_is_finite(b) { return f64_round(unrounded_difference(a, b)); }
  if ieee_is_nan(a) | ieee_is_nan(b) | all(a == b) { return F64_NAN; }
  return select(a, ieee_negate(b), ieee_is_finite(a));
}

fn ieee_add(a: F64, b: F64) -> F64 { return ieee_sub(a, ieee_negate(b)); }

fn ieee_mul(a: F64, b: F64) -> F64 {
  if ieee_is_finite(a) & ieee_is_finite(b) { return f64_round(unrounded_product(a, b)); }
  if ieee_is_nan(a) | ieee_is_nan(b) | ieee_is_zero(a) | ieee_is_zero(b) { return F64_NAN; }
  return F64_INFINITY | F64(0u, (a.y ^ b.y) & SIGN);
}

fn ieee_div(a: F64, b: F64) -> F64 {
  let is_finite = vec2(ieee_is_finite(a), ieee_is_finite(b));
  if all(is_finite) & !ieee_is_zero(b) { return f64_round(unrounded_quotient(a, b)); }
  if ieee_is_nan(a) | ieee_is_nan(b) | !any(is_finite) | (ieee_is_zero(a) & ieee_is_zero(b)) { return F64_NAN; }
  return select(F64(0u), F64_INFINITY, is_finite.y) | F64(0u, (a.y ^ b.y) & SIGN);
}

// Widens the bits of any float32.
fn ieee_from_f32(bits: u32) -> F64 {
  let magnitude = bits & ~SIGN;
  if magnitude < 0x7f800000u { return f64_from_f32(bits); }
  return select(F64_NAN, F64_INFINITY | F64(0u, bits & SIGN), magnitude == 0x7f800000u);
}

// Returns the bits of the nearest float32. What is not finite comes out infinite.
fn ieee_to_f32(a: F64) -> u32 {
  let p = f64_unpack(a);
  let biased = p.exponent + 61 + 127;
  let significand = shift_right_sticky(p.significand, u32(max(1 - biased, 0)));
  let odd = (significand.y >> 6u) & 1u;
  let rounded = u64_add(u64_add(significand, U64(0xffffffffu, 0x1fu)), U64(odd, 0u)).y >> 6u;
  return p.sign | min(rounded + (u32(clamp(biased, 1, 255) - 1) << 23u), 0x7f800000u);
}

// The operand is finite, and not negative.
fn ieee_sqrt(a: F64) -> F64 {
  let p = f64_unpack(a);
  let odd = p.exponent & 1;
  var digits = u64_shift_left(p.significand, u32(odd));
  var rest = U64(0u);
  var root = U64(0u);
  for (var bit = 0u; bit < 58u; bit++) {
    rest = u64_shift_left(rest, 2u) | U64(digits.y >> 30u, 0u);
    digits = u64_shift_left(digits, 2u);
    let trial = u64_shift_left(root, 2u) | U64(1u, 0u);
    let fits = !u64_less(rest, trial);
    rest = select(rest, u64_sub(rest, trial), fits);
    root = u64_shift_left(root, 1u) | U64(u32(fits), 0u);
  }
  root.x |= u32(!u64_is_zero(rest));
  return f64_round(Parts(0u, (p.exponent - odd) / 2 - 26, root));
}
