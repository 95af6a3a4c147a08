// Gives each run of siblings the key of their parent: that of the first, without the bits that tell them apart.
#include lib/keys.wgsl

struct Params { parents: u32, child_bits: u32 }

var<storage, read> starts: array<u32>;
var<storage, read_write> parent_low: array<u32>;
#if WIDE
var<storage, read_write> parent_high: array<u32>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let parent = thread_index(id);
  if parent >= params.parents { return; }
  let key = u64_shift_right(key_of(starts[parent]), params.child_bits);
  parent_low[parent] = key.x;
#if WIDE
  parent_high[parent] = key.y;
#endif
}
