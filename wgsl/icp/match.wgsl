// Finds each query's nearest point, by the tree's rough form alone. Its last match bounds the search.
#include lib/icp_queries.wgsl
#include lib/neighbor_walk.wgsl

// One thread in `stride` has a query. Walks that run in step wait for each other, so a few are best spread thin.
struct Params { level: Level, tree: Tree, has_matches: u32, stride: u32 }

var<storage, read> normals: array<u32>;
var<storage, read_write> matches: array<vec4u>;

// So many points are under way from memory at once.
const LOADS = 6u;

// Only what is nearer is worth a visit, so copies of one point are not.
fn below(square: f32) -> f32 { return square * (1.0 - 0x1p-20f) - 0x1p-120f; }

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let slot = thread_index(id) / params.stride;
  let asker = load_asker(slot / THREADS, slot % THREADS);
  if !asker.is_active | (thread_index(id) % params.stride != 0u) { return; }
  let origin = vec3(f64_to_f32(params.tree.origin_xy.xy), f64_to_f32(params.tree.origin_xy.zw), f64_to_f32(params.tree.origin_z));
  query.rough = asker.point - origin;
  query.first_row = params.level.target_first;
  query.rows = params.level.target_rows;
  limit.outer = asker.reach * asker.reach;

  var row = select(UNMATCHED, matches[2u * asker.slot].w, params.has_matches != 0u);
  let offset = asker.point - bitcast<vec3f>(matches[2u * asker.slot].xyz);
  if row != UNMATCHED && dot(offset, offset) <= limit.outer {
    limit.outer = below(dot(offset, offset));
  } else {
    row = UNMATCHED;
  }
  walk = Walk(1u, 0u);
  for (var leaf = next_node(ROUGH_LEAVES); leaf != 0u; leaf = next_node(ROUGH_LEAVES)) {
    let first = (leaf - params.tree.leaves) * params.tree.leaf_size;
    for (var i = 0u; i < params.tree.leaf_size; i += LOADS) {
      #unroll
      for (var next = 0u; next < LOADS; next++) {
        let point = sorted[first + min(i + next, params.tree.leaf_size - 1u)];
        let square = rough_square(point);
        row = select(row, point.w, square <= limit.outer);
        limit.outer = min(limit.outer, below(square));
      }
    }
  }
  let at = 3u * select(row, 0u, row == UNMATCHED);
  matches[2u * asker.slot] = vec4(points[at], points[at + 1u], points[at + 2u], row);
  matches[2u * asker.slot + 1u] = vec4(normals[at], normals[at + 1u], normals[at + 2u], 0u);
}
