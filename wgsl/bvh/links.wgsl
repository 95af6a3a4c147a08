// Finds where each node of a binary tree splits its range of the sorted keys, every node on its own: at the highest
// differing bit (Karras, "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees", 2012).
// A node's middle is the first triangle of its right half. Its children are the nodes middle - 1 and middle.
#include lib/launch.wgsl
#include lib/bvh_triangles.wgsl
#include lib/turns.wgsl

struct Params { count: i32 }

var<storage, read> low: array<u32>;
var<storage, read> high: array<u32>;
var<storage, read> triangles: array<vec4u>;
var<storage, read_write> middles: array<u32>;

// Equal keys are told apart by their positions.
fn common_bits(i: i32, j: i32) -> i32 {
  if j < 0 || j >= params.count { return -1; }
  let a = u32(i);
  let b = u32(j);
  let differing = vec3(high[a] ^ high[b], low[a] ^ low[b], a ^ b);
  let bits = vec3i(countLeadingZeros(differing)) + vec3(0, 32, 64);
  return select(select(bits.z, bits.y, differing.y != 0u), bits.x, differing.x != 0u);
}

// Returns the most steps, below limit, that can be taken from i while more than `bits` bits stay in common.
fn reach(i: i32, direction: i32, bits: i32, limit: i32) -> i32 {
  var steps = 0;
  for (var stride = limit / 2; stride > 0; stride /= 2) {
    if common_bits(i, i + (steps + stride) * direction) > bits { steps += stride; }
  }
  return steps;
}

fn are_parallel(one: i32, other: i32) -> bool {
  let a = long_axis(load_triangle(u32(one)));
  let b = long_axis(load_triangle(u32(other)));
  return dot(a, b) * dot(a, b) > 0.94 * squared(a) * squared(b);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = i32(thread_index(id));
  if i >= params.count - 1 { return; }
  let direction = select(-1, 1, common_bits(i, i + 1) > common_bits(i, i - 1));
  let outside = common_bits(i, i - direction);
  var limit = 2;
  while common_bits(i, i + limit * direction) > outside { limit *= 2; }
  let other_end = i + reach(i, direction, outside, limit) * direction;
  let middle = i + reach(i, direction, common_bits(i, other_end), limit) * direction + max(direction, 0);
  var is_bundle = false;
#if SLENDER
  is_bundle = are_parallel(i, (i + other_end) / 2) && are_parallel((i + other_end) / 2, other_end);
#endif
  middles[u32(i)] = u32(middle) + select(0u, BUNDLE, is_bundle);
}
