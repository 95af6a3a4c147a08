// Stores each leaf's points and its boxes. The last leaves are padded with void points.
#include lib/neighbor_points.wgsl

struct Params { tree: Tree, count: u32 }

var<storage, read> order: array<u32>;
var<storage, read_write> sorted: array<vec4u>;
var<storage, read_write> nodes: array<vec4u>;
var<storage, read_write> boxes: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let leaf = thread_index(id);
  if leaf >= params.tree.leaves { return; }
  var low = vec3(FARTHEST);
  var high = vec3(-FARTHEST);
  var rows = vec2(NONE, 0u);
  var x = vec4(F64_INFINITY, ieee_negate(F64_INFINITY));
  var y = x;
  var z = x;
  for (var at = leaf * params.tree.leaf_size; at < (leaf + 1u) * params.tree.leaf_size; at++) {
    var row = order[min(at, params.count - 1u)];
    let point = exact_point(row);
    var rough = vec3(0.0);
    if at < params.count && is_exact_finite(point) {
      rough = rough_place(point, params.tree);
      low = min(low, rough);
      high = max(high, rough);
      x = joined_intervals(x, point.x.xyxy);
      y = joined_intervals(y, point.y.xyxy);
      z = joined_intervals(z, point.z.xyxy);
    } else {
      row |= VOID;
    }
    rows = vec2(min(rows.x, row), max(rows.y, row));
    sorted[at] = vec4(bitcast<vec3u>(rough), row);
  }
  let node = params.tree.leaves + leaf;
  nodes[2u * node] = vec4(bitcast<vec3u>(low), rows.x);
  nodes[2u * node + 1u] = vec4(bitcast<vec3u>(high), rows.y);
  boxes[3u * node] = x;
  boxes[3u * node + 1u] = y;
  boxes[3u * node + 2u] = z;
}
