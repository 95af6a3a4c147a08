// Gives each hit on a smoothed mesh the blend of its triangle's corner normals, and any other ray its face's normal.
#include lib/launch.wgsl

struct Params { count: u32, geometries: u32 }

const FLAT = 0xffffffffu;

var<storage, read> geometry_ids: array<u32>;
var<storage, read> primitive_ids: array<u32>;
var<storage, read> uvs: array<vec2f>;
var<storage, read> normals: array<f32>;
var<storage, read> starts: array<u32>;         // each geometry's first triangle in corner_normals, or FLAT
var<storage, read> corner_normals: array<f32>; // zeros where the face's own serves
var<storage, read_write> smooth_normals: array<f32>;

fn corner_normal(corner: u32, face: vec3f) -> vec3f {
  let normal = vec3(corner_normals[3u * corner], corner_normals[3u * corner + 1u], corner_normals[3u * corner + 2u]);
  return select(normal, face, all(normal == vec3(0.0)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let ray = thread_index(id);
  if ray >= params.count { return; }
  var normal = vec3(normals[3u * ray], normals[3u * ray + 1u], normals[3u * ray + 2u]);
  let geometry = geometry_ids[ray];
  if geometry < params.geometries && starts[geometry] != FLAT {
    let corner = 3u * (starts[geometry] + primitive_ids[ray]);
    let uv = uvs[ray];
    normal = normalize((1.0 - uv.x - uv.y) * corner_normal(corner, normal) +
      uv.x * corner_normal(corner + 1u, normal) + uv.y * corner_normal(corner + 2u, normal));
  }
  smooth_normals[3u * ray] = normal.x;
  smooth_normals[3u * ray + 1u] = normal.y;
  smooth_normals[3u * ray + 2u] = normal.z;
}
