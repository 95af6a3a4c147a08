// Builds one level of the tree (see lib/tree.wgsl) from the sorted keys of the level below: a node for each run of
// siblings, with a bit for each of them.
#include lib/launch.wgsl
#include lib/u64.wgsl

struct Params { nodes: u32, first_child: u32 }

var<storage, read> starts: array<u32>;
var<storage, read> low: array<u32>;
var<storage, read_write> nodes: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let node = thread_index(id);
  if node >= params.nodes { return; }
  let start = starts[node];
  let end = starts[node + 1u];
  var mask = U64(0u);
  for (var child = start; child < end; child++) {
    mask |= u64_shift_left(U64(1u, 0u), low[child] & 63u);
  }
  nodes[node] = vec4(mask, params.first_child + start, 0u);
}
