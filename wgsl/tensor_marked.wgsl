// Lists the positions of a mask's true values, from its prefix sum.
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> before: array<u32>;
var<storage, read_write> positions: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i >= params.count { return; }
  let place = before[i];
  if before[i + 1u] != place { positions[place] = i; }
}
