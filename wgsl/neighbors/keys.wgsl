// Gives each point its key, or the void key if it is not finite, and counts those.
#include lib/neighbor_keys.wgsl
#include lib/neighbor_points.wgsl
#include lib/splits.wgsl

struct Params { tree: Tree, curve: Curve, count: u32 }

var<storage, read> splits: array<u32>;
var<storage, read_write> low: array<u32>;
var<storage, read_write> high: array<u32>;
var<storage, read_write> not_finite: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let point = exact_point(row);
  var key = U64(NONE);
  if is_exact_finite(point) {
    key = curve_key(rough_place(point, params.tree), part_holding(row, params.curve.items), params.curve);
  } else {
    atomicAdd(&not_finite[0], 1u);
  }
  low[row] = key.x;
  high[row] = key.y;
}
