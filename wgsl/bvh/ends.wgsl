// Puts a box around one end of each triangle at the foot of the segment tree. The hull of both ends holds the triangle.
#include lib/launch.wgsl
#include lib/bvh_load.wgsl
#include lib/spans.wgsl

struct Params { count: u32, end: u32 }

// Neighbours must agree on which end is the first, so edges point along a direction that few are square to.
const FORWARDS = vec3(0.4142, 0.5774, 0.7037);

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let leaf = thread_index(id);
  if leaf >= params.count { return; }
  let t = load_triangle(leaf);
  let corners = mat3x3f(t.a, t.b, t.c);
  let apex = main_axis(vec3(squared(t.c - t.b), squared(t.a - t.c), squared(t.b - t.a)));
  let start = corners * apex.zxy;
  let edge = corners * apex.yzx - start;
  let to_apex = corners * apex - start;
  let height = to_apex - edge * saturate(dot(to_apex, edge) / max(squared(edge), 1e-37));
  let end = corners * select(apex.zxy, apex.yzx, (dot(edge, FORWARDS) > 0.0) == (params.end == 1u));
  store_span(params.count + leaf, Span(vec4(min(end, end + height), 0.0), vec4(max(end, end + height), 0.0)));
}
