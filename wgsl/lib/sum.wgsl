// Sums whose order does not matter. internal/spatial/reduce/sum.go explains them, and gives the same bits.
#include lib/single.wgsl
#include lib/wide.wgsl

// Each of the three places has 64 bits, in a low and a high word.
struct Sum { low: vec3u, top: u32, high: vec3u, infinities: u32 }

const INFINITE = 0x7ff00000u;

fn is_nan(a: F64) -> bool { return u64_less(U64(0u, INFINITE), a & U64(0xffffffffu, ~SIGN)); }

fn sum_of_float(a: F64) -> Sum {
  let biased = (a.y >> 20u) & 0x7ffu;
  if biased == 0x7ffu { return Sum(vec3(0u), 0u, vec3(0u), select(1u + (a.y >> 31u), 3u, is_nan(a))); }
  let top = biased >> 5u;
  let significand = Wide(a.x, (a.y & 0xfffffu) | select(0x100000u, 0u, biased == 0u), 0u, 0u);
  let digits = wide_shift_left(significand, max(biased, 1u) - 32u * top + 12u).xyz;
  if a.y < SIGN { return Sum(digits, top, vec3(0u), 0u); }
  return Sum(vec3(0u) - digits, top, select(vec3(0xffffffffu), vec3(0u), digits == vec3(0u)), 0u);
}

fn drop_places(words: vec3u, count: u32) -> vec3u {
  let fewer = select(words, vec3(words.yz, 0u), count >= 1u);
  return select(fewer, vec3(select(words.z, 0u, count > 2u), 0u, 0u), count >= 2u);
}

fn sum_add(a: Sum, b: Sum) -> Sum {
  let top = max(a.top, b.top);
  let addend = drop_places(b.low, top - b.top);
  let low = drop_places(a.low, top - a.top) + addend;
  let high = drop_places(a.high, top - a.top) + drop_places(b.high, top - b.top) + vec3u(low < addend);
  return Sum(low, top, high, a.infinities | b.infinities);
}

fn sum_total(s: Sum) -> Wide {
  let middle = wide_from(U64(s.low.y, s.high.y));
  return wide_add(wide_add(wide_from(U64(s.low.x, s.high.x)), Wide(0u, middle.xyz)), Wide(0u, 0u, s.low.z, s.high.z));
}

// The quotient must fit in 64 bits.
fn divide_96(a: vec3u, divisor: u32) -> U64 {
  var high = a.yz;
  let rest = u64_divide(&high, divisor);
  var low = U64(a.x, rest);
  _ = u64_divide(&low, divisor);
  return U64(low.x, high.x);
}

// Rounds towards zero.
fn integer_mean(s: Sum, count: u32) -> U64 {
  let total = sum_total(s);
  let negative = wide_is_negative(total);
  let mean = divide_96(select(total, wide_negate(total), negative).xyz, count);
  return select(mean, u64_sub(U64(0u), mean), negative);
}

fn double_mean(s: Sum, count: u32) -> F64 {
  if s.infinities == 3u { return F64(0u, 0x7ff80000u); }
  if s.infinities != 0u { return F64(0u, INFINITE | ((s.infinities - 1u) << 31u)); }
  let total = sum_total(s);
  if all(total == Wide(0u)) { return F64(0u); }
  var magnitude = select(total, wide_negate(total), wide_is_negative(total));
  var exponent = 32 * i32(s.top) - 1087 + 36;
  while magnitude.w == 0u {
    magnitude = Wide(0u, magnitude.xyz);
    exponent -= 32;
  }
  let shift = 31u - firstLeadingBit(magnitude.w);
  let count_shift = 30u - firstLeadingBit(count);
  magnitude = wide_shift_left(magnitude, shift);
  let quotient = divide_96((magnitude.yzw >> vec3(4u)) | (vec3(magnitude.zw, 0u) << vec3(28u)), count << count_shift);
  var mean = f64_unpack(f64_pack(Parts(total.w & SIGN, 0, quotient))); // the host, too, rounds before it scales
  mean.exponent += exponent - i32(shift) + i32(count_shift);
  return f64_pack(mean);
}

// Returns the bits of the mean of float32 values.
fn single_mean(s: Sum, count: u32) -> u32 {
  let mean = double_mean(Sum(vec3(0u, s.low.yz), s.top, vec3(0u, s.high.yz), s.infinities), count);
  if s.infinities != 0u { return (mean.y & 0xff800000u) | select(0u, 0x400000u, is_nan(mean)); }
  if (mean.y & ~SIGN) >= (897u << 20u) { return bitcast<u32>(f64_to_f32(round_to_single(mean))); }
  // The last bit of 2^-97 is worth that of a subnormal float32.
  return (mean.y & SIGN) | software_sub(F64(0u, 926u << 20u), mean | F64(0u, SIGN)).x;
}
