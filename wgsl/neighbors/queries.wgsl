// Writes the records that lib/neighbor_walk.wgsl reads, for some queries in the order of their keys.
#include lib/neighbor_keys.wgsl
#include lib/neighbor_points.wgsl
#include lib/splits.wgsl

struct Params { tree: Tree, curve: Curve, first: u32, count: u32, indexed: u32 }

var<storage, read> order: array<u32>;
var<storage, read> splits: array<u32>; // those of the queries, and then those of the index
var<storage, read> low: array<u32>;    // the index's keys
var<storage, read> high: array<u32>;
var<storage, read_write> queries: array<vec4u>;
var<storage, read_write> asked: array<u32>;

// Returns the last leaf that starts below the key.
fn leaf_near(key: U64) -> u32 {
  var leaf = 0u;
  for (var step = params.tree.leaves / 2u; step > 0u; step /= 2u) {
    let at = min((leaf + step) * params.tree.leaf_size, params.indexed - 1u);
    leaf += select(0u, step, u64_less(U64(low[at], high[at]), key));
  }
  return min(leaf, (params.indexed - 1u) / params.tree.leaf_size);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let row = order[params.first + index];
  let point = exact_point(row);
  let item = part_holding(row, params.curve.items);
  let item_split = params.curve.items + 1u + item;
  var rows = vec2(0u);
  var leaf = 0u;
  if is_exact_finite(point) {
    rows = vec2(splits[item_split], splits[item_split + 1u] - splits[item_split]);
    leaf = leaf_near(curve_key(rough_place(point, params.tree), item, params.curve));
  }
  queries[3u * index] = vec4(point.x, point.y);
  queries[3u * index + 1u] = vec4(point.z, rows);
  queries[3u * index + 2u] = vec4(row, leaf, 0u, 0u);
  asked[index] = row;
}
