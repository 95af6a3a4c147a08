// Gives each cell of a box a key, by which a sort puts the cells in one of three orders:
//
//   BY_ROWS    x varies fastest, and z slowest.
//   BY_MORTON  the bits of x, y and z alternate, so the eight children of a pyramid's cell are side by side.
//   BY_PATH    the way down from the root of a 64-tree, six bits a level, so that its siblings are.
#include lib/launch.wgsl
#include lib/morton.wgsl
#include lib/tree.wgsl
#include lib/u64.wgsl

struct Params { first_cell: vec3i, count: u32, width: u32, height: u32 }

var<storage, read> cells: array<i32>;
var<storage, read_write> low: array<u32>;
#if WIDE
var<storage, read_write> high: array<u32>;
#endif

fn key_of(cell: vec3u) -> U64 {
#if BY_ROWS
  return u64_multiply_add(u64_multiply_add(U64(cell.z, 0u), params.height, cell.y), params.width, cell.x);
#endif
#if BY_MORTON
  return U64(interleave(cell), 0u) | u64_shift_left(U64(interleave(cell >> vec3(10u)), 0u), 30u);
#endif
#if BY_PATH
  var key = U64(0u);
  for (var shift = 0u; ((cell.x | cell.y | cell.z) >> shift) != 0u; shift += 2u) {
    key |= u64_shift_left(U64(child_bit(cell, shift), 0u), 3u * shift);
  }
  return key;
#endif
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let key = key_of(vec3u(vec3(cells[3u * row], cells[3u * row + 1u], cells[3u * row + 2u]) - params.first_cell));
  low[row] = key.x;
#if WIDE
  high[row] = key.y;
#endif
}
