// Casts rays at one voxel grid, and records each hit that is nearer than what the ray has hit so far.
// With CAMERA the rays are made here; otherwise they come from an array of origins and directions.
#include lib/launch.wgsl
#include lib/real.wgsl
#include lib/tree_walk.wgsl

struct Params {
  first_cell: vec3i,
  levels: u32,
  cells: vec3i,
  root: u32,
  origin: array<vec4u, 3>, // an F64 in each xy
  size: F64,
  inverse_size: F64,
  eye_cell: vec3i,
  width: u32,
  eye_offset: vec3f,
  first_row: u32,
  unprojection: mat3x3f,
  count: u32,
  geometry: u32,
  t_near: f32,
  t_far: f32,
}

var<storage, read> nodes: array<vec4u>;
var<storage, read> rows: array<u32>;
var<storage, read_write> t_hit: array<u32>;
var<storage, read_write> geometry_ids: array<u32>;
var<storage, read_write> primitive_ids: array<u32>;
var<storage, read_write> normals: array<f32>;

const INFINITY = 0x7f800000u;
const SMALLEST_NORMAL = 1.17549435e-38;

// A zero direction stands for a ray that cannot hit.
struct Ray { index: u32, cell: vec3i, offset: vec3f, direction: vec3f }

#if CAMERA

// A workgroup covers 16x16 pixels, in patches of 8x4, so that threads which run together take similar paths.
fn make_ray(group: u32, me: u32) -> Ray {
  let across = (params.width + 15u) / 16u;
  let x = group % across * 16u + (me & 7u) + ((me >> 2u) & 8u);
  let y = group / across * 16u + ((me >> 3u) & 3u) + ((me >> 4u) & 12u);
  let index = y * params.width + x;
  if x >= params.width || index >= params.count { return Ray(); }
  let pixel = vec3(f32(x) + 0.5, f32(y + params.first_row) + 0.5, 1.0);
  return Ray(index, params.eye_cell, params.eye_offset, params.unprojection * pixel);
}

#else

var<storage, read> rays: array<Real>;

// The origin's cell is found as a point's is, so a ray along a face runs through the voxels that own that face.
fn make_ray(group: u32, me: u32) -> Ray {
  var ray = Ray(group * THREADS + me, vec3(0), vec3(0.0), vec3(0.0));
  if ray.index >= params.count { return ray; }
  for (var axis = 0u; axis < 3u; axis++) {
    let start = rays[6u * ray.index + axis];
    let direction = rays[6u * ray.index + 3u + axis];
    if !is_finite(start) || !is_finite(direction) { return Ray(); }
    let here = vec3(0u, 1u, 2u) == vec3(axis); // Direct3D's older compiler cannot store to a variable component
    ray.direction = select(ray.direction, vec3(narrow(direction)), here);
    let distance = f64_sub(widen(start), params.origin[axis].xy);
    let rough = f64_to_f32(f64_mul(distance, params.inverse_size)) - f32(params.first_cell[axis]);
    if abs(rough) > 1e12 { return Ray(); }
    if abs(rough) > 5e8 {
      ray.offset = select(ray.offset, vec3(rough), here);
    } else {
      let exact = f64_quotient(distance, params.size, params.inverse_size);
      ray.cell = select(ray.cell, exact.whole - params.first_cell, here);
      ray.offset = select(ray.offset, vec3(f32(exact.fraction >> 8u) * 0x1p-24f), here);
    }
  }
  return ray;
}

#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let ray = make_ray(group_index(workgroup), me);
  let longest = max(max(abs(ray.direction.x), abs(ray.direction.y)), abs(ray.direction.z));
  if longest < SMALLEST_NORMAL { return; }
  let t_per_cell = f64_to_f32(params.size) / longest;

  let nearest = t_hit[ray.index];
  var t_far = params.t_far;
  if nearest != INFINITY { t_far = bitcast<f32>(nearest); }
  // The walk may go a little further, so that only the test on the rounded t below decides at the window's end.
  let window = clamp(vec2(params.t_near, t_far) / t_per_cell, vec2(-FAR), vec2(FAR));
  let tree = Tree(params.cells, params.levels, params.root);
  var in_cells = CellRay(ray.cell, ray.offset, ray.direction / longest);
  let skipped = approach(tree, &in_cells);
  let hit = walk_tree(tree, in_cells, window.x - skipped, window.y + 1e-5 * abs(window.y) - skipped);
  let t = select(max((skipped + hit.t) * t_per_cell, params.t_near), params.t_near, hit.t == window.x - skipped);
  if !hit.found || t > t_far || (t == t_far && nearest != INFINITY) { return; }

  let normal = select(vec3(0.0), -sign(ray.direction), vec3(0u, 1u, 2u) == vec3(hit.axis));
  t_hit[ray.index] = bitcast<u32>(t);
  geometry_ids[ray.index] = params.geometry;
  primitive_ids[ray.index] = rows[hit.slot];
  normals[3u * ray.index] = normal.x;
  normals[3u * ray.index + 1u] = normal.y;
  normals[3u * ray.index + 2u] = normal.z;
}
