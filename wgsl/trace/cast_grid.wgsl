// Casts a batch of rays at one voxel grid, a ray to a thread. Each is put into the grid's units, with its origin as a
// whole cell and an offset from it, so that float32 suffices at any coordinates. lib/tree_walk.wgsl then finds its
// voxels, and lib/answers.wgsl records them.
#include lib/answers.wgsl
#include lib/tree_walk.wgsl

struct Params {
  batch: Batch,
  origin: Place,
  first_cell: vec3i,
  levels: u32,
  cells: vec3i,
  root: u32,
  size: F64,
  inverse_size: F64,
  // With EYE all rays start at one point, whose cell the host has found.
  eye_cell: vec3i,
  geometry: u32,
  eye_offset: vec3f,
}

var<storage, read> nodes: array<vec4u>;
var<storage, read> rows: array<u32>;

// What turns the walk's t back into the ray's.
struct Scale { ray: u32, t_per_cell: f32, skipped: f32, start: f32, counted: Window }

var<private> scale: Scale;

// Finds the origin's cell as a point's is found, so a ray along a face runs through the voxels that own that face.
// Returns false if the origin is out of reach.
fn locate_origin(index: u32, ray: ptr<function, CellRay>) -> bool {
  for (var axis = 0u; axis < 3u; axis++) {
    let here = vec3(0u, 1u, 2u) == vec3(axis); // Direct3D's older compiler cannot store to a variable component
    let distance = f64_sub(widen(ray_value(index, axis)), params.origin[axis].xy);
    let rough = f64_to_f32(f64_mul(distance, params.inverse_size)) - f32(params.first_cell[axis]);
    if abs(rough) > 1e12 { return false; }
    if abs(rough) > 5e8 {
      (*ray).offset = select((*ray).offset, vec3(rough), here);
    } else {
      let exact = f64_quotient(distance, params.size, params.inverse_size);
      (*ray).cell = select((*ray).cell, exact.whole - params.first_cell, here);
      (*ray).offset = select((*ray).offset, vec3(f32(exact.fraction >> 8u) * 0x1p-24f), here);
    }
  }
  return true;
}

fn as_hit(found: CellHit) -> Hit {
  let t_near = scale.counted.near;
  let t = select(max((scale.skipped + found.t) * scale.t_per_cell, t_near), t_near, found.t == scale.start);
  return Hit(t, params.geometry, rows[found.slot], vec2(0.0));
}

#if EVERY
fn pass_voxel(found: CellHit) {
  let hit = as_hit(found);
  if hit.t <= scale.counted.far { record_one(scale.ray, hit); }
}
#endif

// Returns whether it recorded a nearest hit.
fn cast_ray(index: u32, me: u32) -> bool {
  let direction = ray_direction(index);
  let longest = max(max(abs(direction.x), abs(direction.y)), abs(direction.z));
  if longest == 0.0 { return false; }
#if NEAREST
  let nearest = nearest_so_far(index);
  let t_far = nearest.t;
#else
  let t_far = params.batch.t_far;
#endif
#if ANY
  if is_blocked(index) { return false; }
#endif
  let counted = clip_window(index, direction, t_far);
  if counted.near > counted.far { return false; }
  var ray = CellRay(params.eye_cell, params.eye_offset, direction / longest);
#if !EYE
  if !locate_origin(index, &ray) { return false; }
#endif

  let tree = Tree(params.cells, params.levels, params.root, me);
  let t_per_cell = f64_to_f32(params.size) / longest;
  let skipped = approach(tree, &ray);
  let window = pinned2(search_window(counted, t_per_cell) - skipped);
  scale = Scale(index, t_per_cell, skipped, window.x, counted);
  let found = walk_tree(tree, ray, window.x, window.y);
  if !found.found { return false; }
#if NEAREST
  let hit = as_hit(found);
  if hit.t <= counted.far && comes_before(hit, nearest) {
    let axis = select(found.axis, counted.cut, counted.cut != UNCUT && found.t == window.x);
    record_nearest(index, hit, select(vec3(0.0), -sign(direction), vec3(0u, 1u, 2u) == vec3(axis)));
    return true;
  }
#endif
#if ANY
  if as_hit(found).t <= counted.far { record_blocked(index); }
#endif
  return false;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let index = ray_index(group_index(workgroup), me);
  if !cast_ray(index, me) { record_miss(index); }
}
