// Gives up the seeds that an opening has lowered too far below the one before. The argument is its allowance.
#include lib/ground_window.wgsl

// The complement of the opening.
var<storage, read> opened: array<u32>;
var<storage, read_write> before: array<u32>;
var<storage, read_write> seeds: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  let now = ~opened[cell];
  if height_of(before[cell]) - height_of(now) > params.arguments.x { seeds[cell] = NO_SPOT; }
  before[cell] = now;
}
