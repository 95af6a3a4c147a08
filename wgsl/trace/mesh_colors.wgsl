// Gives each hit on a triangle the blend of its vertices' colours.
#include lib/launch.wgsl

struct Params { count: u32, geometries: u32 }

var<storage, read> geometry_ids: array<u32>;
var<storage, read> primitive_ids: array<u32>;
var<storage, read> uvs: array<vec2f>;
var<storage, read> splits: array<u32>; // each geometry's first triangle; a grid has none
var<storage, read> corners: array<u32>;
var<storage, read> vertex_colors: array<f32>;
var<storage, read_write> colors: array<f32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let ray = thread_index(id);
  if ray >= params.count { return; }
  let geometry = geometry_ids[ray];
  if geometry >= params.geometries || splits[geometry] == splits[geometry + 1u] { return; }
  let corner = 3u * (splits[geometry] + primitive_ids[ray]);
  let uv = uvs[ray];
  for (var channel = 0u; channel < 3u; channel++) {
    let a = vertex_colors[3u * corners[corner] + channel];
    let b = vertex_colors[3u * corners[corner + 1u] + channel];
    let c = vertex_colors[3u * corners[corner + 2u] + channel];
    colors[3u * ray + channel] = a + uv.x * (b - a) + uv.y * (c - a);
  }
}
