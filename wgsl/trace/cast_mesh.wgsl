// Casts a batch of rays at all of a scene's triangles. With SHARING a workgroup has `share` rays for each thread, and a
// thread that is done with one takes the next, so that it does not idle beside a neighbour's long walk.
#include lib/answers.wgsl
#include lib/watertight.wgsl

struct Params { batch: Batch, origin: Place, scale: f32, root: u32, share: u32 }

// The triangle is the nearest hit's, or NONE.
struct Cast { index: u32, ray: Ray, counted: Window, t_per_unit: f32, nearest: Hit, triangle: u32 }

// Returns false for a ray that needs no walk.
fn begin(place: u32, job: ptr<function, Cast>) -> bool {
  let index = ray_index(place / THREADS, place % THREADS);
  (*job).index = index;
  (*job).triangle = NONE;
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
  *job = Cast(index, aim(origin, direction, window.x, window.y), counted, t_per_unit, nearest, NONE);
  return counted.near <= counted.far;
}

// Returns true if the ray needs no more triangles.
fn meet(job: ptr<function, Cast>, index: u32) -> bool {
  let triangle = load_triangle(index);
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
    (*job).triangle = index;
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

fn go_on(walk: ptr<function, Walk>, job: ptr<function, Cast>) {
  // Keeping the query instead would take so many registers that fewer threads could run.
  var leaf = advance(walk, query_of((*job).ray, 0.0));
  // A ray seldom crosses both of a leaf's triangles, so after this the threads mostly need one round of the full test.
  if leaf.first < leaf.end {
    let misses = vec2(surely_misses((*job).ray, load_triangle(leaf.first)), surely_misses((*job).ray, load_triangle(leaf.end - 1u)));
    leaf = Leaf(leaf.first + u32(misses.x), leaf.end - u32(misses.y));
  }
  for (; leaf.first < leaf.end; leaf.first++) {
    if meet(job, leaf.first) {
      (*walk).link = NONE;
      break;
    }
  }
}

fn finish(job: Cast) {
#if NEAREST
  if job.triangle == NONE {
    record_miss(job.index);
  } else {
    record_nearest(job.index, job.nearest, unit_normal(load_triangle(job.triangle)));
  }
#endif
}

#if SHARING
var<workgroup> taken: atomic<u32>;
#endif

@compute @workgroup_size(NARROW_THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let first = group_index(workgroup) * params.share * NARROW_THREADS;
  var job: Cast;
  var walk = start_walk(NONE, me);
#if SHARING
  if me == 0u { atomicStore(&taken, 0u); }
  workgroupBarrier();
  job.index = NONE;
  job.triangle = NONE;
  loop {
    if walk.link == NONE {
      finish(job);
      let next = atomicAdd(&taken, 1u);
      if next >= params.share * NARROW_THREADS { break; }
      if begin(first + next, &job) { walk = start_walk(params.root, me); }
    }
    if walk.link != NONE { go_on(&walk, &job); }
  }
#else
  if begin(first + me, &job) { walk.link = params.root; }
  while walk.link != NONE { go_on(&walk, &job); }
  finish(job);
#endif
}
