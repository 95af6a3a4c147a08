// Floats that files store as integers: coordinates with a scale and a bias, and colours as levels of white.
// internal/compute/record is the twin, and gives the same bits.
#include lib/fields.wgsl
#include lib/single.wgsl

// A thread takes one of a row's count values. For a colour, inverse is white. Words is the size of a float.
struct Params {
  taken: Side, given: Side, scale: F64, inverse: F64, bias: F64,
  threads: u32, count: u32, stored_bytes: u32, words: u32, is_signed: u32, is_color: u32, rounds: u32,
}

const ONE = 0x3f800000u;

fn scaled(stored: u32) -> F64 {
  let negative = params.is_signed != 0u && stored >= SIGN;
  let whole = f64_pack(Parts(select(0u, SIGN, negative), 0, U64(select(stored, 0u - stored, negative), 0u)));
  return f64_mul(whole, params.scale);
}

// The sum is done in integers, so that no compiler can fuse it with the product.
fn coordinate_of(stored: u32) -> F64 {
  return software_sub(scaled(stored), params.bias ^ F64(0u, SIGN));
}

// The float64 product with 1 / white is near enough to the quotient to round to the same float32.
fn color_of(level: u32) -> u32 {
  return min(bitcast<u32>(f64_to_f32(round_to_single(scaled(level)))), ONE);
}
