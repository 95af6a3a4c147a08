// 64-bit unsigned integers as two words, low first.

alias U64 = vec2u;

fn u64_less(a: U64, b: U64) -> bool {
  return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}

fn u64_is_zero(a: U64) -> bool {
  return (a.x | a.y) == 0u;
}

fn u64_add(a: U64, b: U64) -> U64 {
  let low = a.x + b.x;
  return U64(low, a.y + b.y + u32(low < a.x));
}

fn u64_sub(a: U64, b: U64) -> U64 {
  return U64(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

// n is below 64.
fn u64_shift_left(a: U64, n: u32) -> U64 {
  if n >= 32u { return U64(0u, a.x << (n - 32u)); }
  return U64(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n)));
}

// n is below 64.
fn u64_shift_right(a: U64, n: u32) -> U64 {
  if n >= 32u { return U64(a.y >> (n - 32u), 0u); }
  return U64((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n);
}

// a is not zero.
fn u64_top_bit(a: U64) -> u32 {
  return select(firstLeadingBit(a.y) + 32u, firstLeadingBit(a.x), a.y == 0u);
}

fn u64_product(a: u32, b: u32) -> U64 {
#if NATIVE_F64 // which comes with u64
  return U64(a * b, u32((u64(a) * u64(b)) >> 32u));
#else
  let x = vec2(a & 0xffffu, a >> 16u);
  let y = vec2(b & 0xffffu, b >> 16u);
  let middle = x.y * y.x + ((x.x * y.x) >> 16u);
  let carry = (x.x * y.y + (middle & 0xffffu)) >> 16u;
  return U64(a * b, x.y * y.y + (middle >> 16u) + carry);
#endif
}

fn u64_multiply_add(a: U64, factor: u32, addend: u32) -> U64 {
  return u64_add(u64_product(a.x, factor), U64(addend, a.y * factor));
}

// Divides *a by a divisor, and returns the remainder. Each round takes off a little less than floats estimate,
// whatever their rounding, so about three suffice.
fn u64_divide(a: ptr<function, U64>, divisor: u32) -> u32 {
  let inverse = (1.0 - 0x1p-19f) / f32(divisor);
  var rest = U64((*a).x, (*a).y % divisor);
  *a = U64(0u, (*a).y / divisor);
  while (divisor > 0u) & !u64_less(rest, U64(divisor, 0u)) {
    let times = max(u32((f32(rest.y) * 0x1p32f + f32(rest.x)) * inverse), 1u);
    rest = u64_sub(rest, u64_product(times, divisor));
    (*a).x += times;
  }
  return rest.x;
}
