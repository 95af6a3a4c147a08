// Signed integers of 128 bits as four words, low first. They wrap.
#include lib/u64.wgsl

alias Wide = vec4u;

// a is signed.
fn wide_from(a: U64) -> Wide {
  let sign = 0u - (a.y >> 31u);
  return Wide(a, sign, sign);
}

fn wide_is_negative(a: Wide) -> bool { return a.w >= 0x80000000u; }

fn wide_add(a: Wide, b: Wide) -> Wide {
  let low = u64_add(a.xy, b.xy);
  return Wide(low, u64_add(u64_add(a.zw, b.zw), U64(u32(u64_less(low, a.xy)), 0u)));
}

fn wide_negate(a: Wide) -> Wide { return wide_add(~a, Wide(1u, 0u, 0u, 0u)); }

// n is below 64.
fn wide_shift_left(a: Wide, n: u32) -> Wide {
  let moved = select(a, Wide(0u, a.xyz), n >= 32u);
  return (moved << vec4(n & 31u)) | ((Wide(0u, moved.xyz) >> vec4(1u)) >> vec4(31u - (n & 31u)));
}

fn wide_times_word(a: Wide, b: u32) -> Wide {
  return wide_add(Wide(u64_product(a.x, b), u64_product(a.z, b)), Wide(0u, u64_product(a.y, b), a.w * b));
}

// b is signed.
fn wide_times(a: Wide, b: U64) -> Wide {
  let product = wide_add(wide_times_word(a, b.x), wide_times_word(Wide(0u, a.xyz), b.y));
  return Wide(product.xy, u64_sub(product.zw, select(U64(0u), a.xy, b.y >= 0x80000000u)));
}
