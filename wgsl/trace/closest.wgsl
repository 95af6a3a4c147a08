// Finds each query's distance to the nearest triangle.
#include lib/points.wgsl
#include lib/distances.wgsl
#include lib/nearest.wgsl

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = thread_index(id);
  if !is_query(index) { return; }
  var query = Query(query_point(index), 3e38);
  var walk = start_walk(params.root, me);
  while walk.link != NONE {
    for (var leaf = advance(&walk, query); leaf.first < leaf.end; leaf.first++) {
      query.least_squared = min(query.least_squared, nearest_on(load_triangle(leaf.first), query.point).squared);
    }
  }
  answers[index] = bitcast<u32>(sqrt(query.least_squared) * params.unit);
}
