// Ends a round of merging: labels each patch with its new root, to which the old roots hand their sizes.
#include lib/label_roots.wgsl
#include lib/launch.wgsl

struct Params { count: u32 }

var<storage, read> parents: array<u32>;
var<storage, read_write> components: array<u32>;
var<storage, read_write> best: array<u32>;
var<storage, read_write> sizes: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let number = thread_index(id);
  if number >= params.count { return; }
  let label = root_of(number);
  components[number] = label;
  if best[number] != 0u && label / 2u != number { atomicAdd(&sizes[label / 2u], atomicLoad(&sizes[number])); }
  best[number] = 0u;
}
