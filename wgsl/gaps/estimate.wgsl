// Interpolates each empty cell between the nearest measured ones of its quadrants, or with EXTEND gives it the value of the nearest.
#include lib/gap_values.wgsl

var<storage, read> cells: array<Real>;
var<storage, read> north: array<vec2u>;
var<storage, read> south: array<vec2u>;
var<storage, read_write> filled: array<Real>;

#if EXTEND

fn estimate(cell: u32, found: vec4u, steps: vec4u) -> Real {
  let least = min(min(steps.x, steps.y), min(steps.z, steps.w));
  if least > min(params.extend, FAR - 1u) { return EMPTY; }
  return cells[select(select(select(found.w, found.z, steps.z == least), found.y, steps.y == least), found.x, steps.x == least)];
}

#else

// Steps to the nearest measured cell, and 0 for a cell that is not filled.
var<storage, read_write> distances: array<u32>;

// The line between two measured cells, where it crosses an empty cell's column. Its value and distance are multiplied by its weight.
struct Chord { value: F64, distance: F64, weight: F64 }

fn whole(n: u32) -> F64 { return f64_from_f32(bitcast<u32>(f32(n))); }

fn sum_of_products(a: F64, b: F64, c: F64, d: F64) -> F64 { return ieee_add(ieee_mul(a, b), ieee_mul(c, d)); }

fn chord(cell: u32, ends: vec2u, base: F64) -> Chord {
  let west = offset_between(ends.x, cell);
  let east = offset_between(ends.y, cell);
  let of_west = whole(select(east.x, 1u, (west.x | east.x) == 0u));
  let of_east = whole(west.x);
  return Chord(
    sum_of_products(ieee_sub(value_of(cells[ends.x]), base), of_west, ieee_sub(value_of(cells[ends.y]), base), of_east),
    sum_of_products(whole(west.y), of_west, whole(east.y), of_east),
    ieee_add(of_west, of_east));
}

fn estimate(cell: u32, found: vec4u, steps: vec4u) -> Real {
  if any(found == vec4(NO_CELL)) { return EMPTY; }
  distances[cell] = min(min(min(steps.x, steps.y), min(steps.z, steps.w)), 0xffffu);
  let base = value_of(cells[found.x]);
  let n = chord(cell, found.xy, base);
  let s = chord(cell, found.zw, base);
  let of_north = select(s.distance, whole(1u), ieee_is_zero(n.distance));
  return stored(ieee_add(base, ieee_div(sum_of_products(n.value, of_north, s.value, n.distance), sum_of_products(n.weight, of_north, s.weight, n.distance))));
}

#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = thread_index(id);
  if cell >= params.columns * params.rows { return; }
  var value = cells[cell];
  let found = vec4(north[cell], south[cell]);
#if !EXTEND
  distances[cell] = 0u;
#endif
  if !is_finite(value) {
    value = estimate(cell, found, vec4(steps_to(found.x, cell), steps_to(found.y, cell), steps_to(found.z, cell), steps_to(found.w, cell)));
  }
  filled[cell] = value;
}
