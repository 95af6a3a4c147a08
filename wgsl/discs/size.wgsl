// Gives each query of a table its disc, as the type sizing of internal/spatial/discs describes. Lengths are in voxels.
#include lib/point_offsets.wgsl

struct Params {
  count: u32, k: u32, scale: f32, is_scan: u32,
  least_radius: f32, most_radius: f32, spread: f32,
  least_cosine: f32, least_width: f32, smooth_roughness: f32, most_roughness: f32,
}

var<storage, read> normals: array<u32>;
var<storage, read> asked: array<u32>;
var<storage, read> rows: array<u32>;
// The normal and the radius.
var<storage, read_write> discs: array<vec4f>;

fn disc_of(row: u32, first: u32) -> vec4f {
  let stored = vec3(normals[3u * row], normals[3u * row + 1u], normals[3u * row + 2u]);
  let last = rows[first + params.k - 1u];
  let is_finite = all((stored & vec3(0x7f800000u)) != vec3(0x7f800000u));
  if last == NONE || !is_finite || largest_part(bitcast<vec3f>(stored)) < 1e-18 { return vec4(0.0); }
  let normal = direction_of(bitcast<vec3f>(stored));
  let place = exact_point(row);
  let farthest = offset_between(place, exact_point(last)) * params.scale;
  let radius = clamp(params.spread * length(farthest), params.least_radius, params.most_radius);
  if params.is_scan == 0u { return vec4(normal, radius); }

  let along = direction_of(farthest);
  let sideways = cross(normal, along);
  var sum = vec2(0.0);
  var products = vec4(0.0); // along², sideways², along × sideways, and height²
  for (var i = 0u; i < params.k; i++) {
    let offset = offset_between(place, exact_point(rows[first + i])) * params.scale;
    let p = vec3(dot(offset, along), dot(offset, sideways), dot(offset, normal));
    sum += p.xy;
    products += p.xyxz * p.xyyz;
  }
  let mean = sum / f32(params.k);
  let moments = products / f32(params.k) - vec4(mean.xyx * mean.xyy, 0.0);
  let trace = moments.x + moments.y;
  let is_line = moments.x * moments.y - moments.z * moments.z < params.least_width * trace * trace;
  let cosine = -dot(normal, direction_of(vec3(f64_to_f32(place.x), f64_to_f32(place.y), f64_to_f32(place.z))));
  let roughness = sqrt(moments.w);
  if is_line || abs(cosine) < params.least_cosine || roughness > params.most_roughness { return vec4(0.0); }
  return vec4(normal * sign(cosine), select(radius, params.least_radius, roughness > params.smooth_roughness));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let row = asked[index];
  discs[row] = disc_of(row, index * params.k);
}
