// Puts each triangle's moments at the foot of the segment tree: area times centroid, area, and area times normal.
// A triangle whose mesh is signed by parity has none.
#include lib/launch.wgsl
#include lib/bvh_load.wgsl
#include lib/spans.wgsl

struct Params { count: u32 }

var<storage, read> by_winding: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let leaf = thread_index(id);
  if leaf >= params.count { return; }
  let t = load_triangle(leaf);
  let area_normal = 0.5 * f32(by_winding[t.geometry]) * cross(t.b - t.a, t.c - t.a);
  let area = dot(area_normal, unit_normal(t));
  store_span(params.count + leaf, Span(area * vec4((t.a + t.b + t.c) / 3.0, 1.0), vec4(area_normal, 0.0)));
}
