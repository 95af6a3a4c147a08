// Gives one level of the tree the least and the greatest label of its points. A node without any has NONE and 0.
#include lib/neighbor_tree.wgsl

struct Params { tree: Tree, first: u32 }

var<storage, read> labels: array<u32>;
var<storage, read_write> ranges: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let node = params.first + thread_index(id);
  if node >= 2u * params.first { return; }
  if node < params.tree.leaves {
    let left = ranges[2u * node];
    let right = ranges[2u * node + 1u];
    ranges[node] = vec2(min(left.x, right.x), max(left.y, right.y));
    return;
  }
  var range = vec2(NONE, 0u);
  let start = (node - params.tree.leaves) * params.tree.leaf_size;
  for (var at = start; at < start + params.tree.leaf_size; at++) {
    let label = labels[at];
    range = vec2(min(range.x, label), max(range.y, select(label, 0u, label == NONE)));
  }
  ranges[node] = range;
}
