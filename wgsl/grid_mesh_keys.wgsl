// Gives each cell its key within a box, with x varying fastest.
#include lib/launch.wgsl
#include lib/u64.wgsl

struct Params { first_x: u32, first_y: u32, first_z: u32, count: u32, width: u32, height: u32 }

var<storage, read> cells: array<u32>;
var<storage, read_write> low: array<u32>;
#if WIDE
var<storage, read_write> high: array<u32>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let cell = vec3(cells[3u * row], cells[3u * row + 1u], cells[3u * row + 2u]) - vec3(params.first_x, params.first_y, params.first_z);
  let key = u64_multiply_add(u64_multiply_add(U64(cell.z, 0u), params.height, cell.y), params.width, cell.x);
  low[row] = key.x;
#if WIDE
  high[row] = key.y;
#endif
}
