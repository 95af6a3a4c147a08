// Casts a batch of rays at all of a scene's triangles.
#include lib/answers.wgsl
#include lib/watertight.wgsl

struct Params { batch: Batch, origin: Place, scale: f32, root: u32 }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = ray_index(workgroup, me);
  let direction = ray_direction(index);
  if all(direction == vec3(0.0)) { return; }
  let origin = ray_origin_from(index, params.origin) * params.scale;
  if largest(abs(origin)) > REACH { return; }
#if NEAREST
  var nearest = nearest_so_far(index);
  var nearest_normal = vec3(0.0);
  var found = false;
  let t_far = nearest.t;
#else
  let t_far = params.batch.t_far;
#endif
#if ANY
  if is_blocked(index) { return; }
#endif
  let counted = clip_window(index, direction, t_far);
  if counted.near > counted.far { return; }

  let t_per_unit = 1.0 / (params.scale * largest(abs(direction)));
  let window = search_window(counted, t_per_unit);
  var ray = aim(origin, direction, window.x, window.y);
  var walk = start_walk(params.root, me);
  var triangle: Triangle;
  while next_triangle(&walk, ray, &triangle) {
#if EVERY
    let crossing = cross_triangle(ray, triangle, true);
#else
    let crossing = cross_triangle(ray, triangle, false);
#endif
    let hit = Hit(crossing.t * t_per_unit, triangle.geometry, triangle.primitive, crossing.uv);
    if !crossing.found || hit.t < counted.near || hit.t > counted.far { continue; }
#if NEAREST
    if comes_before(hit, nearest) {
      nearest = hit;
      nearest_normal = unit_normal(triangle);
      found = true;
      ray.t_far = crossing.t;
    }
#endif
#if ANY
    record_blocked(index);
    break;
#endif
#if EVERY
    record_one(index, hit);
#endif
  }
#if NEAREST
  if found { record_nearest(index, nearest, nearest_normal); }
#endif
}
