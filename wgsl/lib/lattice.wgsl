// The cells into which points are sorted. A key numbers them with axis 0 varying fastest and the batch item slowest.
// Keys are one word, or with WIDE two, in separate arrays.
#include lib/launch.wgsl
#include lib/sort_plan.wgsl
#include lib/u64.wgsl

struct Axis {
  // The ordinals of the lowest and highest coordinate that count.
  lowest: vec2u,
  highest: vec2u,
  // Bit patterns, in the precision of the arithmetic.
  origin: vec2u,
  size: vec2u,
  inverse_size: vec2u,
  first_cell: i32,
  cells: u32,
}

// A launch covers the rows from first up to count. An item with a range of its own may end before an axis's cells do.
struct Params {
  axes: array<Axis, 8>,
  last_cells: array<vec4u, 2>,
  digits: Digits,
  moved_bits: U64, // see with_spare_bit
  count: u32,
  items: u32,
  first: u32,
  chunks: u32,
}
