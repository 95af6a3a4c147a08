// IEEE float64 arithmetic on bit patterns, rounded to nearest even, for finite operands. A result that overflows
// becomes the largest finite value. Subtraction and multiplication use the hardware where it has f64; division never
// does, since no graphics API promises to round it correctly.
#include lib/pinned.wgsl
#include lib/u64.wgsl

alias F64 = vec2u;

const SIGN = 0x80000000u;

// The value is ±significand * 2^exponent.
struct Parts { sign: u32, exponent: i32, significand: U64 }

// Puts the significand's top bit at bit 61, leaving room for a carry above and for rounding below.
fn f64_unpack(a: F64) -> Parts {
  let biased = i32((a.y >> 20u) & 0x7ffu);
  let fraction = U64(a.x, a.y & 0xfffffu);
  if biased != 0 {
    return Parts(a.y & SIGN, biased - 1084, u64_shift_left(fraction | U64(0u, 0x100000u), 9u));
  }
  if u64_is_zero(fraction) { return Parts(a.y & SIGN, -4000, fraction); }
  let shift = 61u - u64_top_bit(fraction);
  return Parts(a.y & SIGN, -1074 - i32(shift), u64_shift_left(fraction, shift));
}

// Shifts right, and sets the lowest bit if any that were set fell off, so that rounding still knows of them.
fn shift_right_sticky(a: U64, n: u32) -> U64 {
  let shift = min(n, 63u);
  let kept = u64_shift_right(a, shift);
  return kept | U64(u32(any(u64_shift_left(kept, shift) != a)), 0u);
}

// The significand must be below 2^63. A number that overflows becomes infinite.
fn f64_round(p: Parts) -> F64 {
  if u64_is_zero(p.significand) { return F64(0u, p.sign); }
  let top = u64_top_bit(p.significand);
  var biased = p.exponent + i32(top) + 1023;
  var significand = u64_shift_left(p.significand, 62u - top);
  if biased < 1 {
    significand = shift_right_sticky(significand, u32(1 - biased));
    biased = 1;
  }
  let odd = (significand.x >> 10u) & 1u;
  let rounded = u64_shift_right(u64_add(significand, U64(0x1ffu + odd, 0u)), 10u);
  // Adding lets the leading bit, or a carry out of it, raise the exponent.
  let high = rounded.y + (u32(min(biased, 2047) - 1) << 20u);
  if high >= 0x7ff00000u { return F64(0u, p.sign | 0x7ff00000u); }
  return F64(rounded.x, p.sign | high);
}

fn f64_pack(p: Parts) -> F64 {
  let rounded = f64_round(p);
  return select(rounded, F64(0xffffffffu, p.sign | 0x7fefffffu), (rounded.y & ~SIGN) == 0x7ff00000u);
}

fn unrounded_difference(a: F64, b: F64) -> Parts {
  let negated = b ^ F64(0u, SIGN);
  let magnitude = U64(0xffffffffu, ~SIGN);
  let swap = u64_less(a & magnitude, b & magnitude);
  var large = f64_unpack(select(a, negated, swap));
  let small = f64_unpack(select(negated, a, swap));
  let aligned = shift_right_sticky(small.significand, u32(large.exponent - small.exponent));
  if large.sign == small.sign {
    large.significand = u64_add(large.significand, aligned);
  } else {
    large.significand = u64_sub(large.significand, aligned);
    if u64_is_zero(large.significand) { large.sign = 0u; }
  }
  return large;
}

fn software_sub(a: F64, b: F64) -> F64 {
  return f64_pack(unrounded_difference(a, b));
}

fn unrounded_product(a: F64, b: F64) -> Parts {
  let p = f64_unpack(a);
  let q = f64_unpack(b);
  let x = p.significand;
  let y = q.significand;
  // Both factors are below 2^62, so the middle terms cannot overflow.
  let low = u64_product(x.x, y.x);
  let middle = u64_add(u64_add(u64_product(x.x, y.y), u64_product(x.y, y.x)), U64(low.y, 0u));
  let high = u64_add(u64_product(x.y, y.y), U64(middle.y, 0u));
  let sticky = U64(u32((low.x | middle.x) != 0u), 0u);
  return Parts(p.sign ^ q.sign, p.exponent + q.exponent + 64, high | sticky);
}

#if NATIVE_F64

fn to_native(a: F64) -> f64 {
  return bitcast<f64>(u64(a.x) | (u64(a.y) << 32u));
}

fn from_native(a: f64) -> F64 {
  let bits = bitcast<u64>(a);
  return F64(u32(bits), u32(bits >> 32u));
}

// Hardware may flush subnormals to zero, and the sign of a tiny difference decides a cell.
fn f64_sub(a: F64, b: F64) -> F64 {
  if ((a.y | b.y) & 0x7c000000u) == 0u { return software_sub(a, b); }
  return from_native(pinned_f64(to_native(a) - to_native(b)));
}

// A flushed product does no harm: it counts as cell 0, or sends f64_quotient to the exact division.
fn f64_mul(a: F64, b: F64) -> F64 {
  return from_native(pinned_f64(to_native(a) * to_native(b)));
}

#else

fn f64_sub(a: F64, b: F64) -> F64 {
  return software_sub(a, b);
}

fn f64_mul(a: F64, b: F64) -> F64 {
  return f64_pack(unrounded_product(a, b));
}

#endif

// b is not zero.
fn unrounded_quotient(a: F64, b: F64) -> Parts {
  let p = f64_unpack(a);
  let q = f64_unpack(b);
  var rest = p.significand;
  var quotient = U64(0u);
  for (var bit = 0u; bit < 58u; bit++) {
    let fits = !u64_less(rest, q.significand);
    rest = u64_shift_left(select(rest, u64_sub(rest, q.significand), fits), 1u);
    quotient = u64_shift_left(quotient, 1u) | U64(u32(fits), 0u);
  }
  quotient.x |= u32(!u64_is_zero(rest));
  return Parts(p.sign ^ q.sign, p.exponent - q.exponent - 57, quotient);
}

fn f64_div(a: F64, b: F64) -> F64 {
  return f64_pack(unrounded_quotient(a, b));
}

// Widens the bits of a finite f32. The hardware might flush a subnormal one to zero.
fn f64_from_f32(bits: u32) -> F64 {
  let magnitude = bits & ~SIGN;
  if magnitude < 0x800000u { return f64_pack(Parts(bits & SIGN, -149, U64(magnitude, 0u))); }
  return F64(bits << 29u, (bits & SIGN) | ((magnitude >> 3u) + (896u << 20u)));
}

// Narrows to nearly the nearest f32; values outside its normal range become zero or the largest.
fn f64_to_f32(a: F64) -> f32 {
  let magnitude = a.y & ~SIGN;
  if magnitude < (897u << 20u) { return 0.0; }
  let truncated = ((min(magnitude, (1151u << 20u) - 1u) - (896u << 20u)) << 3u) | (a.x >> 29u);
  return bitcast<f32>((a.y & SIGN) | min(truncated + ((a.x >> 28u) & 1u), 0x7f7fffffu));
}

// A number as floor(a) and the first 32 bits of a - floor(a).
struct Fixed { whole: i32, fraction: u32 }

// |a| is below 2^31.
fn f64_to_fixed(a: F64) -> Fixed {
  let p = f64_unpack(a);
  let doubled = u64_shift_left(p.significand, 1u);
  let shift = u32(clamp(-31 - p.exponent, 0, 63));
  var scaled = u64_shift_right(doubled, shift);
  if p.sign != 0u {
    let inexact = any(u64_shift_left(scaled, shift) != doubled);
    scaled = u64_sub(U64(0u), u64_add(scaled, U64(u32(inexact), 0u)));
  }
  return Fixed(bitcast<i32>(scaled.y), scaled.x);
}

// Returns a / b, whose whole part is that of the correctly rounded quotient. The product with the host's 1 / b is
// off by under 2^-20, so only one that lands next to a whole number needs the slow division.
fn f64_quotient(a: F64, b: F64, inverse: F64) -> Fixed {
  let estimate = f64_to_fixed(f64_mul(a, inverse));
  if estimate.fraction + 0x2000u >= 0x4000u { return estimate; }
  return f64_to_fixed(f64_div(a, b));
}
