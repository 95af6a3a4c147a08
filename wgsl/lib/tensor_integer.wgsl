// Integers that wrap. A division by zero gives zero.
#include lib/u64.wgsl

const SIGN = 0x80000000u;

#if WIDE

alias Value = U64;

fn is_negative(a: Value) -> bool { return a.y >= SIGN; }
fn ordinal(a: Value) -> U64 { return a ^ U64(0u, SIGN); }
fn negate(a: Value) -> Value { return u64_sub(U64(0u), a); }
fn add(a: Value, b: Value) -> Value { return u64_add(a, b); }
fn multiply(a: Value, b: Value) -> Value { return u64_product(a.x, b.x) + U64(0u, a.x * b.y + a.y * b.x); }

fn divide_unsigned(a: Value, b: Value) -> Value {
  var rest = U64(0u);
  var bits = a;
  for (var bit = 0u; bit < 64u; bit++) {
    rest = u64_shift_left(rest, 1u) | U64(bits.y >> 31u, 0u);
    let fits = !u64_less(rest, b);
    rest = select(rest, u64_sub(rest, b), fits);
    bits = u64_shift_left(bits, 1u) | U64(u32(fits), 0u);
  }
  return bits;
}

#else

alias Value = u32;

#if SIGNED
const SIGN_BIT = SIGN;
#else
const SIGN_BIT = 0u;
#endif

fn is_negative(a: Value) -> bool { return (a & SIGN_BIT) != 0u; }
fn ordinal(a: Value) -> U64 { return U64(a ^ SIGN_BIT, 0u); }
fn negate(a: Value) -> Value { return 0u - a; }
fn add(a: Value, b: Value) -> Value { return a + b; }
fn multiply(a: Value, b: Value) -> Value { return a * b; }
fn divide_unsigned(a: Value, b: Value) -> Value { return a / b; }

#endif

fn is_nan(a: Value) -> bool { return false; }
fn is_finite(a: Value) -> bool { return true; }
fn is_zero(a: Value) -> bool { return u64_is_zero(U64(a)); }
fn magnitude(a: Value) -> Value { return select(a, negate(a), is_negative(a)); }

fn divide(a: Value, b: Value) -> Value {
  if is_zero(b) { return b; }
  let quotient = divide_unsigned(magnitude(a), magnitude(b));
  return select(quotient, negate(quotient), is_negative(a) != is_negative(b));
}
