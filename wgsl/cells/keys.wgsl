// Gives each point the key of its cell, or the void key (all ones) if it lies outside the range or is not finite.
// The range is tested on ordinals, which order floats as integers, so NaN needs no test of its own. A thread loads all
// of its points before it works on any.
#include lib/lattice.wgsl
#include lib/real.wgsl
#include lib/single.wgsl
#include lib/splits.wgsl

#if SINGLE_MATH // then memory sets the pace, and each thread should have several loads under way
const POINTS_A_THREAD = 4u;
#else
const POINTS_A_THREAD = 1u;
#endif

var<storage, read> points: array<Real>;
var<storage, read> splits: array<u32>;
var<storage, read_write> low: array<u32>;
#if WIDE
var<storage, read_write> high: array<u32>;
#endif

// Open3D has several rules, which differ next to cell faces, and every step of them must round as it does there.
fn cell_of(coordinate: Real, axis: Axis) -> u32 {
#if SINGLE_MATH
  return u32(pinned(bitcast<f32>(coordinate) - bitcast<f32>(axis.origin.x)) * bitcast<f32>(axis.inverse_size.x));
#else
#if DIVIDE
  return u32(f64_quotient(f64_sub(widen(coordinate), axis.origin), axis.size, axis.inverse_size).whole - axis.first_cell);
#else
#if SCALE
  var product = f64_mul(widen(coordinate), axis.inverse_size);
#if !DOUBLE
  product = round_to_single(product);
#endif
  return u32(f64_to_fixed(product).whole - axis.first_cell);
#else
  return u32(f64_to_fixed(f64_mul(f64_sub(coordinate, axis.origin), axis.inverse_size)).whole);
#endif
#endif
#endif
}

fn key_of(point: array<Real, DIMS>, item: u32) -> U64 {
  var key = U64(item, 0u);
  var outside = false;
#if SINGLE_MATH // a copy of the float64 arithmetic for each axis would take seconds to compile
  #unroll
#endif
  for (var step = 0u; step < DIMS; step++) {
    let at = DIMS - 1u - step;
    let axis = params.axes[at];
    let coordinate = point[at];
    outside |= u64_less(ordinal(coordinate), axis.lowest) | u64_less(axis.highest, ordinal(coordinate));
    // The range's upper bound belongs to the last cell.
    key = u64_multiply_add(key, axis.cells, min(cell_of(coordinate, axis), params.last_cells[at / 4u][at % 4u]));
  }
  return select(key, U64(0xffffffffu), outside);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) me: u32) {
  let first = params.first + group_index(workgroup) * POINTS_A_THREAD * THREADS + me;
  var point: array<array<Real, DIMS>, POINTS_A_THREAD>;
  #unroll
  for (var i = 0u; i < POINTS_A_THREAD; i++) {
    #unroll
    for (var axis = 0u; axis < DIMS; axis++) {
      point[i][axis] = points[min(first + i * THREADS, params.count - 1u) * DIMS + axis];
    }
  }
  var item = part_holding(first, params.items);
  #unroll
  for (var i = 0u; i < POINTS_A_THREAD; i++) {
    let index = first + i * THREADS;
    if index >= params.count { return; }
    if index >= splits[item + 1u] { item = part_holding(index, params.items); }
    let key = key_of(point[i], item);
    low[index] = key.x;
#if WIDE
    high[index] = key.y;
#endif
  }
}
