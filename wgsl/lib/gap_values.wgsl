// The values of a raster, which are worked on as float64.
#include lib/gaps.wgsl
#include lib/real.wgsl

#if DOUBLE
const EMPTY = F64_NAN;
fn value_of(a: Real) -> F64 { return a; }
fn stored(a: F64) -> Real { return a; }
#else
const EMPTY = 0x7fc00000u;
fn value_of(a: Real) -> F64 { return ieee_from_f32(a); }
fn stored(a: F64) -> Real { return ieee_to_f32(a); }
#endif
