// The index of a cloud's points. They are sorted along a Hilbert curve and cut into a power of two of equal leaves.
// Node 1 is the root, node n has the children 2n and 2n + 1, and node `leaves` is the first leaf.
//
// Each point and box is held twice. The rough form is float32 around the tree's origin, and decides whatever is not
// close. The exact form is the cloud's own coordinates.
//
//   sorted[i]         a point's rough place and its row, which has the bit VOID if the point is not finite
//   nodes[2n]         the rough low corner, and the least row
//   nodes[2n + 1]     the rough high corner, and the greatest row
//   boxes[3n + axis]  the exact low and high
#include lib/ieee.wgsl
#include lib/launch.wgsl

struct Tree { origin_xy: vec4u, origin_z: vec2u, leaves: u32, leaf_size: u32 }
struct Exact { x: F64, y: F64, z: F64 }

const NONE = 0xffffffffu;
const VOID = 0x80000000u;
// Rough coordinates are clamped to this, so that squares stay finite.
const FARTHEST = 0x1p60f;

fn is_exact_finite(p: Exact) -> bool {
  return ieee_is_finite(p.x) & ieee_is_finite(p.y) & ieee_is_finite(p.z);
}

fn rough_place(p: Exact, tree: Tree) -> vec3f {
  let offset = vec3(
    f64_to_f32(f64_sub(p.x, tree.origin_xy.xy)),
    f64_to_f32(f64_sub(p.y, tree.origin_xy.zw)),
    f64_to_f32(f64_sub(p.z, tree.origin_z)));
  return clamp(offset, vec3(-FARTHEST), vec3(FARTHEST));
}

fn exact_min(a: F64, b: F64) -> F64 { return select(a, b, u64_less(ieee_rank(b), ieee_rank(a))); }
fn exact_max(a: F64, b: F64) -> F64 { return select(a, b, u64_less(ieee_rank(a), ieee_rank(b))); }

fn joined_intervals(a: vec4u, b: vec4u) -> vec4u {
  return vec4(exact_min(a.xy, b.xy), exact_max(a.zw, b.zw));
}

// Rounds as neighbors.Square does.
fn exact_square(a: Exact, b: Exact) -> F64 {
#if NATIVE_F64
  let x = to_native(a.x) - to_native(b.x);
  let y = to_native(a.y) - to_native(b.y);
  let z = to_native(a.z) - to_native(b.z);
  return from_native(pinned_f64(pinned_f64(x * x) + pinned_f64(y * y)) + pinned_f64(z * z));
#else
  var sum = F64(0u);
  var pair = vec4(a.x, b.x);
  for (var axis = 0u; axis < 3u; axis++) { // one copy of the arithmetic compiles three times as fast
    let difference = ieee_sub(pair.xy, pair.zw);
    sum = ieee_add(sum, ieee_mul(difference, difference));
    pair = select(vec4(a.z, b.z), vec4(a.y, b.y), axis == 0u);
  }
  return sum;
#endif
}
