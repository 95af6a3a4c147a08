// Fills one level of the tree from the one below.
#include lib/neighbor_tree.wgsl

struct Params { first: u32 }

var<storage, read_write> nodes: array<vec4u>;
var<storage, read_write> boxes: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let node = params.first + thread_index(id);
  if node >= 2u * params.first { return; }
  let left_low = nodes[4u * node];
  let left_high = nodes[4u * node + 1u];
  let right_low = nodes[4u * node + 2u];
  let right_high = nodes[4u * node + 3u];
  let low = min(bitcast<vec3f>(left_low.xyz), bitcast<vec3f>(right_low.xyz));
  let high = max(bitcast<vec3f>(left_high.xyz), bitcast<vec3f>(right_high.xyz));
  nodes[2u * node] = vec4(bitcast<vec3u>(low), min(left_low.w, right_low.w));
  nodes[2u * node + 1u] = vec4(bitcast<vec3u>(high), max(left_high.w, right_high.w));
  for (var axis = 0u; axis < 3u; axis++) {
    boxes[3u * node + axis] = joined_intervals(boxes[6u * node + axis], boxes[6u * node + 3u + axis]);
  }
}
