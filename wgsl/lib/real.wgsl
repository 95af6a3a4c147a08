// Input numbers as bit patterns: float64 with the flag DOUBLE, else float32. They are tested and compared as
// integers, because a shader compiler may assume that NaN and infinity never occur, and flush subnormals.
#include lib/f64.wgsl

#if DOUBLE

alias Real = F64;

fn is_finite(a: Real) -> bool { return (a.y & 0x7ff00000u) != 0x7ff00000u; }
fn widen(a: Real) -> F64 { return a; }
fn narrow(a: Real) -> f32 { return f64_to_f32(a); }

// An integer that sorts like the number, with -0 just under +0 and NaNs beyond the infinities.
fn ordinal(a: Real) -> U64 {
  return a ^ select(U64(0u, SIGN), U64(0xffffffffu), a.y >= SIGN);
}

#else

alias Real = u32;

fn is_finite(a: Real) -> bool { return (a & 0x7f800000u) != 0x7f800000u; }
fn widen(a: Real) -> F64 { return f64_from_f32(a); }
fn narrow(a: Real) -> f32 { return bitcast<f32>(a); }

fn ordinal(a: Real) -> U64 {
  return U64(a ^ select(SIGN, 0xffffffffu, a >= SIGN), 0u);
}

#endif
