// The values of a tensor as bit patterns, and arithmetic on them. The flags FLOAT, SIGNED and WIDE give the type.
// Tests and comparisons look at the bits, so that they hold for NaN and subnormals on any GPU.
#include lib/launch.wgsl

#if FLOAT
#include lib/tensor_float.wgsl
#else
#include lib/tensor_integer.wgsl
#endif

fn same_bits(a: Value, b: Value) -> bool { return all(U64(a) == U64(b)); }

fn equal(a: Value, b: Value) -> bool { return (same_bits(a, b) && !is_nan(a)) || (is_zero(a) && is_zero(b)); }

fn less(a: Value, b: Value) -> bool {
  return u64_less(ordinal(a), ordinal(b)) && !is_nan(a) && !is_nan(b) && !equal(a, b);
}

// The greater or the lesser value; NaN if either is.
fn extreme(a: Value, b: Value, greatest: bool) -> Value {
  return select(b, a, is_nan(a) || (!is_nan(b) && u64_less(ordinal(a), ordinal(b)) != greatest));
}
