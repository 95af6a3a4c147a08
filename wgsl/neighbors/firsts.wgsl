// Gives each row the least row of its set, or NONE.
#include lib/neighbor_tree.wgsl

struct Params { count: u32 }

var<storage, read> order: array<u32>;
var<storage, read> labels: array<u32>;
var<storage, read> least_rows: array<u32>;
var<storage, read_write> firsts: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = thread_index(id);
  if at >= params.count { return; }
  var first = labels[at];
  if first != NONE { first = least_rows[first]; }
  firsts[order[at]] = first;
}
