// Turns sorted keys back into cells.
#include lib/sort_plan.wgsl
#include lib/launch.wgsl

// The inverse is 2^32 - 1 over the cells, rounded down.
struct Axis { cells: u32, inverse: u32, first_cell: u32, unused: u32 }

struct Params { axes: array<Axis, 8>, spans: Spans, moved_bits: U64, voxels_at: u32 }

var<storage, read> low: array<u32>;
#if WIDE
var<storage, read> high: array<u32>;
#endif
var<storage, read_write> cells: array<u32>; // signed

fn key_at(start: u32) -> U64 {
#if WIDE
  return U64(low[start], high[start]);
#else
  return U64(low[start], 0u);
#endif
}

// Divides the key by the axis's cells, and returns the remainder.
fn take_cell(key: ptr<function, U64>, axis: Axis) -> u32 {
#if WIDE
  return u64_divide(key, axis.cells);
#else
  let quotient = u64_product((*key).x, axis.inverse).y; // or one short of it
  let cell = (*key).x - quotient * axis.cells;
  (*key).x = quotient + u32(cell >= axis.cells);
  return min(cell, cell - axis.cells);
#endif
}

fn write_cell(voxel: u32, sorted_key: U64) {
  var key = without_spare_bit(sorted_key, params.moved_bits);
  #unroll
  for (var axis = 0u; axis < DIMS; axis++) {
    cells[voxel * DIMS + axis] = take_cell(&key, params.axes[axis]) + params.axes[axis].first_cell;
  }
}
