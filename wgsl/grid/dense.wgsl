// Lists the cells of a box that starts at (0,0,0), with x varying fastest, and gives each a count of 1.
#include lib/launch.wgsl

struct Params { count: u32, width: u32, height: u32 }

var<storage, read_write> cells: array<u32>;
var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let line = row / params.width;
  cells[3u * row] = row % params.width;
  cells[3u * row + 1u] = line % params.height;
  cells[3u * row + 2u] = line / params.height;
  counts[row] = 1u;
}
