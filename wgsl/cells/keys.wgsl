// Gives each point the key of its cell, or the void key (all ones) if it lies outside the range or is not finite.
// The range is tested on ordinals, which order floats as integers, so NaN needs no test of its own. A thread loads a
// chunk's points before it works on any. The keys are counted for the sort while they are at hand.
#include lib/lattice.wgsl
#include lib/real.wgsl
#include lib/single.wgsl
#include lib/sort_count.wgsl
#include lib/splits.wgsl

#if SINGLE_MATH // then memory sets the pace, and each thread should have several loads under way
const POINTS_A_THREAD = 4u;
#else
const POINTS_A_THREAD = 1u;
#endif

const CHUNK = POINTS_A_THREAD * THREADS;
const VOID = U64(0xffffffffu);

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
  return select(with_spare_bit(key, params.moved_bits), VOID, outside);
}

// Past the end, threads repeat the last point but do not count it.
fn make_keys(first: u32) {
  var item: array<u32, POINTS_A_THREAD>;
  if params.items > 1u {
    var latest = part_holding(min(first, params.count - 1u), params.items);
    #unroll
    for (var i = 0u; i < POINTS_A_THREAD; i++) {
      let index = min(first + i * THREADS, params.count - 1u);
      if index >= splits[latest + 1u] { latest = part_holding(index, params.items); }
      item[i] = latest;
    }
  }
  var point: array<array<Real, DIMS>, POINTS_A_THREAD>;
  #unroll
  for (var i = 0u; i < POINTS_A_THREAD; i++) {
    #unroll
    for (var axis = 0u; axis < DIMS; axis++) {
      point[i][axis] = points[min(first + i * THREADS, params.count - 1u) * DIMS + axis];
    }
  }
  var key: array<U64, POINTS_A_THREAD>;
  #unroll
  for (var i = 0u; i < POINTS_A_THREAD; i++) {
    let index = min(first + i * THREADS, params.count - 1u);
    key[i] = key_of(point[i], item[i]);
    low[index] = key[i].x;
#if WIDE
    high[index] = key[i].y;
#else
    key[i].y = VOID.y;
#endif
  }
  #unroll
  for (var i = 0u; i < POINTS_A_THREAD; i++) {
    let is_dropped = (params.moved_bits.y != 0u) & all(key[i] == VOID);
    if (first + i * THREADS < params.count) & !is_dropped { count_key(key[i]); }
  }
}

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let first = params.first + group_index(at.workgroup) * params.chunks * CHUNK;
  start_counting(me);
  for (var chunk = first; chunk < min(first + params.chunks * CHUNK, params.count); chunk += CHUNK) {
    make_keys(chunk + me.index);
  }
  add_counts_to_table(me, first == 0u);
}
