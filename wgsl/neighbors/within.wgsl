// Lists the points within a radius of each query, in any order, from where its row of the result starts.
#include lib/neighbor_walk.wgsl

struct Params { tree: Tree, most_square: F64, count: u32 }

var<storage, read> queries: array<vec4u>;
var<storage, read> starts: array<u32>;
var<storage, read_write> pairs: array<vec4u>; // the exact square, the point's row and the query's

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  load_query(queries[3u * index], queries[3u * index + 1u], queries[3u * index + 2u]);
  set_limit(params.most_square, NONE);
  var next = starts[query.row];
  start_walk();
  for (var leaf = next_node(LEAVES); leaf != 0u; leaf = next_node(LEAVES)) {
    let span = node_span(leaf);
    for (var at = span.x; at < span.y; at++) {
      let point = sorted[at];
      if rough_square(point) > limit.outer { continue; }
      let square = exact_square(query.exact, exact_point(point.w));
      if is_within_limit(square, point.w) {
        pairs[next] = vec4(square, point.w, query.row);
        next++;
      }
    }
  }
}
