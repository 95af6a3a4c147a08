// Turns each normal towards a place.
#include lib/point_offsets.wgsl
#include lib/turn_normal.wgsl

struct Params { toward_xy: vec4u, toward_z: vec2u, count: u32 }

var<storage, read_write> normals: array<f32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let offset = offset_between(exact_point(row), Exact(params.toward_xy.xy, params.toward_xy.zw, params.toward_z));
  if dot(normal_at(row), offset) < 0.0 { turn_normal(row); }
}
