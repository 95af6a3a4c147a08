// Takes the complement of an erosion, so that eroding it again is a dilation. Cells that are next to no spot play no part.
#include lib/ground_window.wgsl

var<storage, read> eroded: array<u32>;
var<storage, read> near: array<u32>;
var<storage, read_write> centres: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = i32(thread_index(id));
  if cell >= cell_count() { return; }
  centres[cell] = select(~eroded[cell], NO_SPOT, near[cell] == NO_SPOT);
}
