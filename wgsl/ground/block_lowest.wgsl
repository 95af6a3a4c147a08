// Finds each block's lowest seed. The window's cells are blocks.
#include lib/ground_window.wgsl

var<storage, read> seeds: array<u32>;
var<storage, read_write> lowest: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  let corner = BLOCK_SIDE * place_of(cell);
  var least = NO_SPOT;
  for (var y = 0; y < BLOCK_SIDE; y++) {
    for (var x = 0; x < BLOCK_SIDE; x++) {
      least = min(least, seeds[(corner.y + y) * BLOCK_SIDE * params.columns + corner.x + x]);
    }
  }
  lowest[cell] = least;
}
