// A point's key is its item, and then its place along a Hilbert curve. That curve never jumps, so any stretch of it
// has a compact box. The keys only order points, and no answer depends on them.
#include lib/morton.wgsl
#include lib/neighbor_tree.wgsl

// The curve fills a cube of 2^bits cells a side, in which the origin lies `reach` from the low faces.
struct Curve { reach: f32, cells_per_unit: f32, bits: u32, items: u32 }

// Skilling, "Programming the Hilbert curve", 2004.
fn hilbert_digits(cell: vec3u, bits: u32) -> vec3u {
  var c = cell;
  for (var bit = 1u << (bits - 1u); bit > 1u; bit >>= 1u) {
    let below = bit - 1u;
    c.x ^= select(0u, below, (c.x & bit) != 0u);
    let with_y = select(vec2((c.x ^ c.y) & below), vec2(below, 0u), (c.y & bit) != 0u);
    c ^= vec3(with_y, 0u);
    let with_z = select(vec2((c.x ^ c.z) & below), vec2(below, 0u), (c.z & bit) != 0u);
    c ^= vec3(with_z.x, 0u, with_z.y);
  }
  c = vec3(c.x, c.x ^ c.y, c.x ^ c.y ^ c.z);
  var parity = c.z >> 1u;
  for (var shift = 1u; shift < 32u; shift *= 2u) { parity ^= parity >> shift; }
  return c ^ vec3(parity);
}

fn curve_key(rough: vec3f, item: u32, curve: Curve) -> U64 {
  let within = clamp(rough + curve.reach, vec3(0.0), vec3(3.0 * curve.reach));
  let cell = min(vec3u(within * curve.cells_per_unit), vec3((1u << curve.bits) - 1u));
  let digits = hilbert_digits(cell, curve.bits).zyx;
  return U64(interleave(digits), 0u)
    | u64_shift_left(U64(interleave(digits >> vec3(10u)), 0u), 30u)
    | U64(0u, interleave(digits >> vec3(20u)) << 28u)
    | u64_shift_left(U64(item, 0u), 3u * curve.bits);
}
