// Marks the core points, and joins each to the one before it on the curve if that is in reach. Any ball then holds only
// a few sets, however many points.
#include lib/neighbor_own.wgsl
#include lib/union_find.wgsl

struct Params { tree: Tree, most_square: F64, count: u32, items: u32, min_points: u32 }

#if COUNTED
var<storage, read> counts: array<u32>;
#endif
var<storage, read_write> labels: array<u32>;

fn is_core(point: vec4u) -> bool {
  if (point.w & VOID) != 0u { return false; }
#if COUNTED
  return counts[point.w] >= params.min_points;
#else
  return true;
#endif
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = thread_index(id);
  if at >= params.count { return; }
  let is_member = is_core(sorted[at]);
  labels[at] = select(NONE, at, is_member);
  if !is_member | (at == 0u) { return; }
  let previous = sorted[at - 1u];
  ask_from(at);
  if is_core(previous) && is_point_within_limit(previous) { join_sets(at, at - 1u); }
}
