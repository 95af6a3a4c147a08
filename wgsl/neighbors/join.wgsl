// Joins core points to those within their reach, and passes over the nodes that are in their own set already.
// A first launch has only one point of each leaf ask. That leaves little to do for the second, in which all do.
#include lib/neighbor_own.wgsl
#include lib/union_find.wgsl

struct Params { tree: Tree, most_square: F64, count: u32, items: u32, stride: u32 }

var<storage, read> labels: array<u32>;
var<storage, read> ranges: array<vec2u>;

// The query's label, and the last other one that turned out to be of its set.
var<private> own: vec2u;

fn is_of_other_set(label: u32) -> bool {
  if (label == NONE) | any(own == vec2(label)) { return false; }
  if find_root(label) != find_root(own.x) { return true; }
  own.y = label;
  return false;
}

fn is_node_needed(node: u32) -> bool {
  let range = ranges[node];
  return range.x < range.y || is_of_other_set(range.x);
}

fn is_same(a: F64, b: F64) -> bool { return all(a == b) | ieee_is_zero(a | b); }

// What a copy could reach, the point before it does.
fn is_copy_of_previous(at: u32) -> bool {
  if at == 0u { return false; }
  let previous = sorted[at - 1u];
  if rough_square(previous) > 0.0 { return false; }
  let place = exact_point(previous.w);
  return is_same(place.x, query.exact.x) & is_same(place.y, query.exact.y) & is_same(place.z, query.exact.z);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = thread_index(id) * params.stride;
  if at >= params.count || labels[at] == NONE { return; }
  own = vec2(labels[at]);
  ask_from(at);
  if is_copy_of_previous(at) { return; }
  start_walk();
  var end = params.count;
  if params.stride == 1u { // the later point of a pair looks for the earlier
    walk.trail = query.leaf;
    end = at;
  }
  for (var leaf = next_node(LEAVES); leaf != 0u; leaf = next_node(LEAVES)) {
    let span = node_span(leaf);
    for (var other = span.x; other < min(span.y, end); other++) {
      let label = labels[other];
      if (label != NONE) & all(own != vec2(label)) && is_point_within_limit(sorted[other]) {
        join_sets(own.x, label);
        own.y = label;
      }
    }
  }
}
