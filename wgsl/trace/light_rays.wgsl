// Makes one ray from each hit, relative to the scene's centre: towards the sun's disc, or if there is no sun, into the
// hemisphere above the surface, with cosine weighting. A miss gets a ray without direction.
#include lib/rays.wgsl

struct Params {
  batch: Batch,
  center: Place,
  sun: vec3f,
  sun_radius: f32,
  sample: u32,
  samples: u32,
  first_ray: u32,
  row_length: u32,
  scene_radius: f32,
  lift: f32,
}

var<storage, read> t_hit: array<u32>;
var<storage, read> normals: array<f32>;
#if LIFTS
var<storage, read> lifts: array<f32>; // as trace/sheets.wgsl leaves them
#endif
var<storage, read_write> light_rays: array<vec2f>;

// A point of the unit disc. Samples spiral outwards, and each pixel turns and shifts the spiral unlike its neighbours.
fn disc_point(ray: u32) -> vec2f {
  let x = ray % params.row_length;
  let y = ray / params.row_length;
  let shift = f32(x * 0x91e10da5u + y * 0x3c6ef372u) * 0x1p-32f;
  let turn = f32(x * 0xc13fa9a9u + y * 0x91e10da5u + params.sample * 0x9e3779b9u) * 0x1p-32f - 0.5;
  return sqrt((f32(params.sample) + shift) / f32(params.samples)) * vec2(cos(6.2831853 * turn), sin(6.2831853 * turn));
}

fn tilt(axis: vec3f, by: vec2f) -> vec3f {
  let across = normalize(cross(axis, select(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), abs(axis.x) > 0.5)));
  return by.x * across + by.y * cross(axis, across) + sqrt(max(1.0 - dot(by, by), 1e-4)) * axis;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let ray = thread_index(id);
  if ray >= params.batch.count { return; }
  var origin = vec3(0.0);
  var direction = vec3(0.0);
  var normal = vec3(normals[3u * ray], normals[3u * ray + 1u], normals[3u * ray + 2u]);
  if any(normal != vec3(0.0)) {
    let start = ray_origin_from(ray, params.center);
    let incoming = ray_direction(ray);
    normal = select(normal, -normal, dot(normal, incoming) > 0.0);
    origin = start + bitcast<f32>(t_hit[ray]) * incoming + normal * params.lift * (length(start) + params.scene_radius);
#if LIFTS
    origin += vec3(lifts[3u * ray], lifts[3u * ray + 1u], lifts[3u * ray + 2u]);
#endif
    let point = disc_point(params.first_ray + ray);
    if params.sun_radius > 0.0 {
      direction = tilt(params.sun, params.sun_radius * point);
    } else {
      direction = tilt(normal, point);
    }
  }
  light_rays[3u * ray] = origin.xy;
  light_rays[3u * ray + 1u] = vec2(origin.z, direction.x);
  light_rays[3u * ray + 2u] = direction.yz;
}
