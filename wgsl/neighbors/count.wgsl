// Counts the points within a radius of each query, up to a number that is enough.
#include lib/neighbor_walk.wgsl

struct Params { tree: Tree, most_square: F64, count: u32, enough: u32 }

var<storage, read> queries: array<vec4u>;
var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  load_query(queries[3u * index], queries[3u * index + 1u], queries[3u * index + 2u]);
  set_limit(params.most_square, NONE);
  var count = 0u;
  start_walk();
  while count < params.enough {
    let node = next_node(WHOLE_NODES);
    if node == 0u { break; }
    let span = node_span(node);
    if node < params.tree.leaves {
      count += span.y - span.x;
      continue;
    }
    for (var at = span.x; at < span.y; at++) { count += u32(is_point_within_limit(sorted[at])); }
  }
  counts[query.row] = min(count, params.enough);
}
