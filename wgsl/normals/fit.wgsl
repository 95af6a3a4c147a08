// Fits a plane to the neighbours of each query of a table. Their offsets are summed along axes of which the first
// points at the farthest. So the length of a thin neighbourhood stays out of the sums that hold its width.
#include lib/plane.wgsl
#include lib/point_offsets.wgsl

struct Params { count: u32, k: u32 }

var<storage, read> asked: array<u32>;
var<storage, read> rows: array<u32>;
var<storage, read_write> normals: array<f32>;
var<storage, read_write> curvatures: array<f32>;

#if DOUBLE
const PRECISION = 0x1p-53f;
#else
const PRECISION = 0x1p-24f;
#endif

// Returns the normal and the curvature.
fn fit(place: Exact, first: u32) -> vec4f {
  var found = params.k;
  while found > 0u && rows[first + found - 1u] == NONE { found--; }
  if found < 3u { return vec4(0.0); }
  let farthest = offset_between(place, exact_point(rows[first + found - 1u]));
  let reach = largest_part(farthest);
  if reach < 1e-30 || reach > 1e30 { return vec4(0.0); }
  let axes = axes_around(direction_of(farthest));
  let scale = 1.0 / reach;

  var sum = vec3(0.0);
  var squares = vec3(0.0);
  var products = vec3(0.0);
  for (var i = 0u; i < found; i++) {
    let offset = pinned3(offset_between(place, exact_point(rows[first + i])) * scale) * axes;
    sum += offset;
    squares += offset * offset;
    products += offset * offset.yzx;
  }
  let mean = sum / f32(found);
  squares = squares / f32(found) - mean * mean;
  products = products / f32(found) - mean * mean.yzx;
  let trace = squares.x + squares.y + squares.z;
  let plane = plane_of(mat3x3(
    squares.x, products.x, products.z,
    products.x, squares.y, products.y,
    products.z, products.y, squares.z) * (1.0 / trace));

  let rounding = abs(vec3(f64_to_f32(place.x), f64_to_f32(place.y), f64_to_f32(place.z))) * PRECISION;
  let noise = min(dot(abs(axes * plane.middle), rounding), reach) * scale;
  if plane.width <= THINNEST * THINNEST + noise * noise / trace { return vec4(0.0); }
  return vec4(normalize(axes * plane.normal), plane.variation);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  let row = asked[index];
  let fitted = fit(exact_point(row), index * params.k);
  normals[3u * row] = fitted.x;
  normals[3u * row + 1u] = fitted.y;
  normals[3u * row + 2u] = fitted.z;
  curvatures[row] = fitted.w;
}
