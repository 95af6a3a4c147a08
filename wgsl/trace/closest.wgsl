// Finds each query's distance to the nearest triangle.
//
// Half of a walk's time can go on triangles that it meets before a near one. So in an ordered batch, a first launch
// sends one query in each STRIDE ahead, and keeps its triangle as a hint. Then all start from the hints around them.
#include lib/points.wgsl
#include lib/distances.wgsl
#include lib/nearest.wgsl

var<storage, read_write> hints: array<u32>; // start as zeros

const STRIDE = 64u;
const HINTS = 8u;
// The values of params.turn, which is 0 for a launch without hints.
const SCOUTS = 1u;
const HINTED = 2u;
// So much more than a hint's squared distance is searched, lest rounding make an answer depend on its neighbours.
const HINT_SLACK = 1.0 + 0x1p-18f;

fn least_hinted(place: u32, point: vec3f) -> f32 {
  var least = 3e38;
  let first = max(place / STRIDE + 1u, HINTS / 2u) - HINTS / 2u;
  for (var scout = first; scout < first + HINTS && scout * STRIDE < params.count; scout++) {
    least = min(least, nearest_on(load_triangle(hints[scout]), point).squared);
  }
  return least;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  let place = thread_index(id) * select(1u, STRIDE, params.turn == SCOUTS);
  let index = query_at(place);
  if !is_query(index) { return; }
  var hinted = 3e38;
  if params.turn == HINTED { hinted = least_hinted(place, query_point(index)); }
  var query = Query(query_point(index), hinted * HINT_SLACK);
  var best = 0u;
  var walk = start_walk(params.root, me);
  while walk.link != NONE {
    for (var leaf = advance(&walk, query); leaf.first < leaf.end; leaf.first++) {
      let found = nearest_on(load_triangle(leaf.first), query.point).squared;
      best = select(best, leaf.first, found < query.least_squared);
      query.least_squared = min(query.least_squared, found);
    }
  }
  if params.turn == SCOUTS { hints[thread_index(id)] = best; }
  answers[index] = bitcast<u32>(sqrt(min(query.least_squared, hinted)) * params.unit);
}
