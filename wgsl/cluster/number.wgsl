// Gives each row the number of its cluster, which is how many clusters start before that one's first row.
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> firsts: array<i32>;
var<storage, read> ranks: array<i32>;
var<storage, read_write> ids: array<i32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let first = firsts[row];
  ids[row] = select(ranks[max(first, 0)], -1, first < 0);
}
