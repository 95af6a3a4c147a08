// Counts the neighbours in each row of a table.
#include lib/launch.wgsl

struct Params { count: u32, k: u32 }

var<storage, read> rows: array<u32>;
var<storage, read_write> lengths: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.count { return; }
  var found = params.k;
  while found > 0u && rows[index * params.k + found - 1u] == 0xffffffffu { found--; }
  lengths[index] = found;
}
