// Marks the points that lie in a voxel of a grid. A point's cell is found in float64, as the grid's own were, and then
// sought among the sorted rows.
#include lib/launch.wgsl
#include lib/real.wgsl
#include lib/find_cell.wgsl

// Each coordinate of the origin fills half a vec4u, since the elements of a uniform array lie 16 bytes apart.
struct Params { origin: array<vec4u, 3>, size: vec2u, inverse_size: vec2u, reach: f32, count: u32, rows: u32 }

var<storage, read> points: array<Real>;
var<storage, read_write> marks: array<u32>;

fn is_inside(point: u32) -> bool {
  var cell = vec3i();
  for (var axis = 0u; axis < 3u; axis++) {
    let coordinate = points[3u * point + axis];
    if !is_finite(coordinate) { return false; }
    let offset = f64_sub(widen(coordinate), params.origin[axis].xy);
    if abs(f64_to_f32(offset)) > params.reach { return false; }
    let here = vec3(0u, 1u, 2u) == vec3(axis); // Direct3D's older compiler cannot store to a variable component
    cell = select(cell, vec3(f64_quotient(offset, params.size, params.inverse_size).whole), here);
  }
  return holds(cell, params.rows, vec3i());
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let point = thread_index(id);
  if point < params.count { marks[point] = u32(is_inside(point)); }
}
