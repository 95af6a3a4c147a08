// Casts a batch of rays at all of a scene's triangles. A workgroup has `share` rays for each thread, and a thread that
// is done with one takes the next, so that it does not idle beside a neighbour's long walk.
#include lib/answers.wgsl
#include lib/watertight.wgsl

struct Params { batch: Batch, origin: Place, scale: f32, root: u32, share: u32 }

var<workgroup> taken: array<atomic<u32>, 1>;

struct Cast { index: u32, ray: Ray, counted: Window, t_per_unit: f32, nearest: Hit }

// Returns false for a ray that needs no walk.
fn begin(index: u32, job: ptr<function, Cast>) -> bool {
  record_miss(index);
  let direction = ray_direction(index);
  if all(direction == vec3(0.0)) { return false; }
  let origin = ray_origin_from(index, params.origin) * params.scale;
  if largest(abs(origin)) > REACH { return false; }
  var nearest = no_hit();
#if NEAREST
  nearest = nearest_so_far(index);
#endif
#if ANY
  if is_blocked(index) { return false; }
#endif
  let counted = clip_window(index, direction, nearest.t);
  let t_per_unit = 1.0 / (params.scale * largest(abs(direction)));
  let window = search_window(counted, t_per_unit);
  *job = Cast(index, aim(origin, direction, window.x, window.y), counted, t_per_unit, nearest);
  return counted.near <= counted.far;
}

// Returns true if the ray needs no more triangles.
fn meet(job: ptr<function, Cast>, triangle: Triangle) -> bool {
#if EVERY
  let crossing = cross_triangle((*job).ray, triangle, true);
#else
  let crossing = cross_triangle((*job).ray, triangle, false);
#endif
  let hit = Hit(crossing.t * (*job).t_per_unit, triangle.geometry, triangle.primitive, crossing.uv);
  if !crossing.found || hit.t < (*job).counted.near || hit.t > (*job).counted.far { return false; }
#if NEAREST
  if comes_before(hit, (*job).nearest) {
    (*job).nearest = hit;
    (*job).ray.t_far = crossing.t;
    record_nearest((*job).index, hit, unit_normal(triangle));
  }
#endif
#if EVERY
  record_one((*job).index, hit);
#endif
#if ANY
  record_blocked((*job).index);
  return true;
#else
  return false;
#endif
}

@compute @workgroup_size(WALKERS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  if me == 0u { atomicStore(&taken[0], 0u); }
  workgroupBarrier();
  var job: Cast;
  var walk = start_walk(NONE, me);
  loop {
    if walk.link == NONE {
      let next = atomicAdd(&taken[0], 1u);
      if next >= params.share * WALKERS { break; }
      let place = group_index(workgroup) * params.share * WALKERS + next;
      let index = ray_index(place / THREADS, place % THREADS);
      if begin(index, &job) { walk = start_walk(params.root, me); }
    }
    if walk.link != NONE {
      // Keeping the query instead would take so many registers that fewer threads could run.
      for (var leaf = advance(&walk, query_of(job.ray, 0.0)); leaf.first < leaf.end; leaf.first++) {
        if meet(&job, load_triangle(leaf.first)) {
          walk.link = NONE;
          break;
        }
      }
    }
  }
}
