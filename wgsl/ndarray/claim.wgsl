// Finds the last update of a scatter that names each row. Both outputs start as zeros.
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> rows: array<u32>;
var<storage, read_write> winners: array<atomic<u32>>;
var<storage, read_write> claimed: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i >= params.count { return; }
  let row = rows[i];
  atomicMax(&winners[row], i);
  atomicMax(&claimed[row], 1u);
}
