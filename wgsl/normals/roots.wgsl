// Labels each guide with the root of its patch, which is also its key for sorting.
#include lib/label_roots.wgsl
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> parents: array<u32>;
var<storage, read_write> labels: array<u32>;
var<storage, read_write> roots: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.count { return; }
  let label = root_of(row);
  labels[row] = label;
  roots[row] = label / 2u;
}
