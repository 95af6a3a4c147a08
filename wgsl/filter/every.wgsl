// Marks rows that are a step apart, from a first one.
#include lib/marks.wgsl

struct Params { marking: Marks, first: u32, step: u32 }

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = thread_index(id);
  if row >= params.marking.count { return; }
  join_mark(params.marking, row, row % params.step == params.first);
}
