// Floats with infinities and NaN, which lib/f64.wgsl leaves out.
#include lib/real.wgsl

alias Value = Real;

#if DOUBLE
const MINUS = F64(0u, SIGN);
const INFINITY = F64(0u, 0x7ff00000u);
const NAN = F64(0u, 0x7ff80000u);
#else
const MINUS = SIGN;
const INFINITY = 0x7f800000u;
const NAN = 0x7fc00000u;
#endif

fn magnitude(a: Value) -> Value { return a & ~MINUS; }
fn negate(a: Value) -> Value { return a ^ MINUS; }
fn is_negative(a: Value) -> bool { return !u64_is_zero(U64(a & MINUS)); }
fn is_zero(a: Value) -> bool { return u64_is_zero(U64(magnitude(a))); }
fn is_nan(a: Value) -> bool { return u64_less(U64(INFINITY), U64(magnitude(a))); }

#if DOUBLE

// Software arithmetic gives the largest value on overflow. Working at half the size tells whether it is real.
fn is_largest(a: F64) -> bool { return all(magnitude(a) == F64(0xffffffffu, 0x7fefffffu)); }
fn halved(a: F64) -> F64 { return select(a, a - F64(0u, 0x100000u), magnitude(a).y >= 0x200000u); }
fn or_overflow(largest: F64, at_half: F64) -> F64 {
  return select(largest, (largest & MINUS) | INFINITY, magnitude(at_half).y >= 0x7fe00000u);
}

fn add(a: F64, b: F64) -> F64 {
  if !is_finite(a) { return select(NAN, a, is_finite(b) || all(a == b)); }
  if !is_finite(b) { return b; }
  let sum = f64_sub(a, negate(b));
  if !is_largest(sum) { return sum; }
  return or_overflow(sum, f64_sub(halved(a), negate(halved(b))));
}

fn multiply(a: F64, b: F64) -> F64 {
  if !is_finite(a) || !is_finite(b) {
    return select(((a ^ b) & MINUS) | INFINITY, NAN, is_nan(a) || is_nan(b) || is_zero(a) || is_zero(b));
  }
  let product = f64_mul(a, b);
  if !is_largest(product) { return product; }
  return or_overflow(product, f64_mul(halved(a), b));
}

fn divide_finite(a: F64, b: F64) -> F64 {
  let quotient = f64_div(a, b);
  if !is_largest(quotient) { return quotient; }
  return or_overflow(quotient, f64_div(halved(a), b));
}

#else

fn add(a: u32, b: u32) -> u32 { return bitcast<u32>(narrow(a) + narrow(b)); }
fn multiply(a: u32, b: u32) -> u32 { return bitcast<u32>(narrow(a) * narrow(b)); }

// A GPU's own quotient is inexact: 6 / 3 may fall short of 2, and then its floor is wrong.
fn divide_finite(a: u32, b: u32) -> u32 { return f32_pack(f64_unpack(f64_div(widen(a), widen(b)))); }

#include lib/tensor_narrow.wgsl

#endif

fn divide(a: Value, b: Value) -> Value {
  if is_nan(a) || is_nan(b) || (is_zero(a) && is_zero(b)) || (!is_finite(a) && !is_finite(b)) { return NAN; }
  let minus = (a ^ b) & MINUS;
  if !is_finite(a) || is_zero(b) { return minus | INFINITY; }
  if !is_finite(b) { return minus; }
  return divide_finite(a, b);
}
