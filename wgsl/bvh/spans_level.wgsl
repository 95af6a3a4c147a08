// Fills one level of the segment tree from the one below.
#include lib/launch.wgsl
#include lib/spans.wgsl

struct Params { first: u32, end: u32 }

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let entry = params.first + thread_index(id);
  if entry < params.end { store_span(entry, combine(load_span(2u * entry), load_span(2u * entry + 1u))); }
}
