// A batch of rays: six numbers each, origin then direction. The kernel's Params has a field `batch`.
#include lib/launch.wgsl
#include lib/real.wgsl

struct Batch {
  first: u32, // in the array of rays; answers count from 0
  count: u32,
  width: u32, // of the image that the rays form, or 0
  mode: u32,  // see lib/answers.wgsl
  t_near: f32,
  t_far: f32,
  clipped: u32, // 1 if only hits in this box count, which is relative to what the origins are
  clip_low: vec3f,
  clip_high: vec3f,
}

// A place, relative to whatever the rays' origins are relative to. Each axis has it as an F64, and then as two f32.
alias Place = array<vec4u, 3>;

var<storage, read> rays: array<Real>;

const SMALLEST_NORMAL = 1.17549435e-38;

// In an image a workgroup covers 16x16 pixels, in patches of 8x4, so that threads which run together take similar
// paths. A thread that has no ray gets an index past the batch.
fn ray_index(group: u32, me: u32) -> u32 {
  let width = params.batch.width;
  if width == 0u { return group * THREADS + me; }
  let across = (width + 15u) / 16u;
  let x = group % across * 16u + (me & 7u) + ((me >> 2u) & 8u);
  let y = group / across * 16u + ((me >> 3u) & 3u) + ((me >> 4u) & 12u);
  return select(params.batch.count, y * width + x, x < width);
}

fn ray_value(ray: u32, component: u32) -> Real {
  return rays[6u * (params.batch.first + ray) + component];
}

// Zero for a ray that is past the batch, is not finite, or has no direction.
fn ray_direction(ray: u32) -> vec3f {
  if ray >= params.batch.count { return vec3(0.0); }
  var finite = true;
  #unroll
  for (var component = 0u; component < 6u; component++) {
    finite &= is_finite(ray_value(ray, component));
  }
  if !finite { return vec3(0.0); }
  let direction = vec3(narrow(ray_value(ray, 3u)), narrow(ray_value(ray, 4u)), narrow(ray_value(ray, 5u)));
  return select(vec3(0.0), direction, any(abs(direction) >= vec3(SMALLEST_NORMAL)));
}

fn difference(coordinate: Real, place: vec4u) -> f32 {
#if DOUBLE
  return f64_to_f32(f64_sub(coordinate, place.xy));
#else
  return pinned(bitcast<f32>(coordinate) - bitcast<f32>(place.z)) - bitcast<f32>(place.w);
#endif
}

fn ray_origin_from(ray: u32, place: Place) -> vec3f {
  return vec3(difference(ray_value(ray, 0u), place[0]), difference(ray_value(ray, 1u), place[1]), difference(ray_value(ray, 2u), place[2]));
}
