// Decides which points are used, and gives those their place and their value.
#include lib/launch.wgsl
#include lib/operand_number.wgsl
#include lib/raster.wgsl
#include lib/raster_points.wgsl
#include lib/raster_selector.wgsl

struct Params { lattice: Lattice, value: Field, selector: Selector, no_data: F64, value_limit: F64, count: u32 }

#if DOUBLE
var<storage, read> points: array<vec2u>;
fn coordinate(index: u32) -> F64 { return points[index]; }
#else
var<storage, read> points: array<u32>;
fn coordinate(index: u32) -> F64 { return ieee_from_f32(points[index]); }
#endif
var<storage, read> stored: array<u32>;
var<storage, read_write> places: array<vec4u>;
var<storage, read_write> values: array<vec2u>;
var<storage, read_write> counts: array<atomic<u32>>;

// What becomes of a point. All but the last are counted.
const USED = 0u;
const FAR = 1u;
const HUGE = 2u;
const LEFT_OUT = 3u;

var<workgroup> own_counts: array<atomic<u32>, 3>;

fn locate(row: u32) -> u32 {
  let x = coordinate(3u * row);
  let y = coordinate(3u * row + 1u);
  let z = coordinate(3u * row + 2u);
  let words = words_of(params.value, row);
  let value = number_of(params.value, bits_of(params.value, row, vec2(stored[words.x], stored[words.y])));
  let is_finite = ieee_is_finite(x) & ieee_is_finite(y) & ieee_is_finite(z) & ieee_is_finite(value);
  var outcome = select(HUGE, USED, u64_less(ieee_abs(value), params.value_limit));
  outcome = select(FAR, outcome, raster_reaches(params.lattice, x, y));
  // A mark of negative zero, which is that of a point without a colour, does not match black.
  let is_marked = all(ieee_rank(value) == ieee_rank(params.no_data)) & (value.y >= (params.no_data.y & SIGN));
  outcome = select(LEFT_OUT, outcome, is_selected(row) & is_finite & !is_marked);
  var packed = vec4(UNUSED);
  if outcome == USED {
    let place = raster_place(params.lattice, x, y);
    packed = vec4(bitcast<vec2u>(place.page), u32(place.cell.y * PAGE_SIDE + place.cell.x), place.steps.x | (place.steps.y << 16u));
  }
  places[row] = packed;
  values[row] = value;
  return outcome;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) me: u32) {
  if me < LEFT_OUT { atomicStore(&own_counts[me], 0u); }
  workgroupBarrier();
  let row = thread_index(id);
  if row < params.count {
    let outcome = locate(row);
    if outcome != LEFT_OUT { atomicAdd(&own_counts[outcome], 1u); }
  }
  workgroupBarrier();
  if me < LEFT_OUT {
    let count = atomicLoad(&own_counts[me]);
    if count != 0u { atomicAdd(&counts[me], count); }
  }
}
