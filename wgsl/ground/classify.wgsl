// Gives each selected point the class of the ground if it lies near its cell's plane, and else the other one.
#include lib/ground.wgsl
#include lib/launch.wgsl
#include lib/raster_pages.wgsl
#include lib/raster_selector.wgsl
#include lib/store_class.wgsl

// Scale turns z into 65,536s of steps. The bits are the two classes in the stored type, which has so many bytes.
struct Params {
  lattice: Lattice, selector: Selector, limits: Limits, scale: F64, z_limit: F64, other_bits: U64, ground_bits: U64, count: u32, bytes: u32,
}

#if DOUBLE
var<storage, read> points: array<vec2u>;
fn coordinate(index: u32) -> F64 { return points[index]; }
#else
var<storage, read> points: array<u32>;
fn coordinate(index: u32) -> F64 { return ieee_from_f32(points[index]); }
#endif
var<storage, read> planes: array<vec2u>;
// It starts as the old classes.
var<storage, read_write> result: array<atomic<u32>>;
// The other points, and then the ground's.
var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> own_counts: array<atomic<u32>, 2>;

fn is_ground(row: u32) -> bool {
  let x = coordinate(3u * row);
  let y = coordinate(3u * row + 1u);
  let z = coordinate(3u * row + 2u);
  if !(raster_reaches(params.lattice, x, y) & u64_less(ieee_abs(z), params.z_limit)) { return false; }
  let place = raster_place(params.lattice, x, y);
  let cell = raster_index(place, vec2(0), 1u);
  if cell == NO_CELL { return false; }
  let plane = planes[cell];
  let gradient = unpack_gradient(plane.y);
  let height = bitcast<i32>(floor_steps(f64_mul(z, params.scale)).x) + ZERO_HEIGHT;
  let above = height - i32(plane.x) - rise_from_centre(gradient, vec2i(place.steps >> vec2(12u)));
  let allowance = (params.limits.slope_share * rough_length(gradient)) >> 8u;
  return (plane.x != 0u) & (max(above - params.limits.above, -above - params.limits.below) <= allowance);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  if me < 2u { atomicStore(&own_counts[me], 0u); }
  workgroupBarrier();
  let row = thread_index(id);
  if row < params.count && is_selected(row) {
    let on_ground = is_ground(row);
    store_class(row, select(params.other_bits, params.ground_bits, on_ground), params.bytes);
    atomicAdd(&own_counts[u32(on_ground)], 1u);
  }
  workgroupBarrier();
  if me < 2u { atomicAdd(&counts[me], atomicLoad(&own_counts[me])); }
}
