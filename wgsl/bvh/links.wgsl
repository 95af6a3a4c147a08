// Finds each node's range and children from the sorted keys, every node on its own: a range splits at its highest
// differing bit (Karras, "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees", 2012).
#include lib/launch.wgsl
#include lib/bvh.wgsl

struct Params { count: i32 }

var<storage, read> low: array<u32>;
var<storage, read> high: array<u32>;
var<storage, read_write> links: array<vec4u>; // left, right, other_end, and the last triangle on the left
var<storage, read_write> parents: array<u32>; // of the nodes, then from `count` on of each leaf's first triangle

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

// Returns the link to the child that covers the triangles from `child` to other_end.
fn adopt(child: i32, other_end: i32, parent: i32) -> u32 {
  let more = u32(abs(other_end - child));
  if more >= LEAF_SIZE {
    parents[u32(child)] = u32(parent);
    return u32(child);
  }
  let first = min(child, other_end);
  parents[u32(params.count + first)] = u32(parent);
  return LEAF + more * MORE + u32(first);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = i32(thread_index(id));
  if i == 0 { parents[u32(params.count == 1)] = NONE; } // the root, which may be the only triangle
  if i >= params.count - 1 { return; }
  let direction = select(-1, 1, common_bits(i, i + 1) > common_bits(i, i - 1));
  let outside = common_bits(i, i - direction);
  var limit = 2;
  while common_bits(i, i + limit * direction) > outside { limit *= 2; }
  let other_end = i + reach(i, direction, outside, limit) * direction;
  let split = i + reach(i, direction, common_bits(i, other_end), limit) * direction + min(direction, 0);
  var children = vec2(NONE); // a node that lies within a leaf is never visited
  if i == 0 || u32(abs(other_end - i)) >= LEAF_SIZE {
    children = vec2(adopt(split, min(i, other_end), i), adopt(split + 1, max(i, other_end), i));
  }
  links[u32(i)] = vec4(children, u32(other_end), u32(split));
}
