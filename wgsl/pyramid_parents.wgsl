// Gives each run of siblings the Morton code of their parent.
#include lib/pyramid.wgsl

struct Params { parents: u32 }

var<storage, read> starts: array<u32>;
var<storage, read_write> parent_low: array<u32>;
#if WIDE
var<storage, read_write> parent_high: array<u32>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let parent = thread_index(id);
  if parent >= params.parents { return; }
  let key = u64_shift_right(key_of(starts[parent]), 3u);
  parent_low[parent] = key.x;
#if WIDE
  parent_high[parent] = key.y;
#endif
}
